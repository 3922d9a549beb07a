#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_quad : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer B { uint o[]; };
void main() {
  uint i = gl_SubgroupInvocationID, x = uint[](6, 3, 12, 5)[i];
  uvec4 even = subgroupBallot(x % 2 == 0);
  uint row[] = {
    gl_SubgroupEqMask.x, gl_SubgroupLtMask.x, gl_SubgroupLeMask.x, gl_SubgroupGeMask.x & 15, gl_SubgroupGtMask.x & 15,
    subgroupBallotBitCount(even), subgroupBallotInclusiveBitCount(even), subgroupBallotFindLSB(even),
    subgroupBallotFindMSB(even), uint(subgroupInverseBallot(even)), uint(subgroupBallotBitExtract(even, 3 - i)),
    subgroupInclusiveMin(x), subgroupExclusiveMax(-int(x)), subgroupInclusiveXor(x),
    subgroupQuadSwapHorizontal(x), subgroupQuadSwapDiagonal(x), subgroupQuadBroadcast(x, 2),
    uint(subgroupXor(x > 5)), uint(subgroupInclusiveAnd(x > 3)),
  };
  for (int k = 0; k < row.length(); k++) o[i * row.length() + k] = row[k];
}
