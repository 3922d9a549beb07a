//! `Ldexp` may take an exponent of any width. naga takes only 32 bits, and lavapipe 22's compiler crashes on 64.

use super::words;
use naga::FastHashMap;
use rspirv::binary::Assemble;
use rspirv::dr::{self, Builder, Instruction, Operand};
use rspirv::spirv::{GlslStd450Op as Glsl, Op, Word};

/// No float's exponent can be moved further than this and stay finite and above zero.
const REACH: i64 = 4096;

/// The module is valid.
pub fn make_32_bit(module: &mut Vec<u32>) {
    let has = |wanted: &dyn Fn(Option<Op>, &[u32]) -> bool| {
        words::instructions(module).any(|it| wanted(words::opcode(it), it))
    };
    if !has(&|op, it| op == Some(Op::TypeInt) && it[2] == 64)
        || !has(&|op, it| op == Some(Op::ExtInst) && it[4] == Glsl::Ldexp as u32)
    {
        return;
    }
    let Ok(parsed) = dr::load_words(&*module) else { return };
    let definitions: FastHashMap<_, _> =
        parsed.all_inst_iter().filter_map(|it| Some((it.result_id?, it.clone()))).collect();
    let mut builder = Builder::new_from_module(parsed);
    let mut functions = std::mem::take(&mut builder.module_mut().functions);
    for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for mut instruction in std::mem::take(&mut block.instructions) {
            block.instructions.extend(narrow(&mut builder, &definitions, &mut instruction).into_iter().flatten());
            block.instructions.push(instruction);
        }
    }
    builder.module_mut().functions = functions;
    *module = builder.module().assemble();
}

/// If the instruction has a 64-bit exponent, gives it another, and returns the instructions that compute that.
fn narrow(
    builder: &mut Builder,
    definitions: &FastHashMap<Word, Instruction>,
    ldexp: &mut Instruction,
) -> Option<[Instruction; 2]> {
    let [Operand::IdRef(set), Operand::LiteralExtInstInteger(function), _, Operand::IdRef(exponent)] =
        &mut ldexp.operands[..]
    else {
        return None;
    };
    let wide = &definitions[&definitions.get(exponent)?.result_type?];
    let (scalar, lanes) = match wide.operands[..] {
        [Operand::IdRef(scalar), Operand::LiteralBit32(lanes)] => (&definitions[&scalar], Some(lanes)),
        _ => (wide, None),
    };
    let is_ldexp = *function == Glsl::Ldexp as u32 && definitions[set].operands[0] == "GLSL.std.450".into();
    if !is_ldexp || scalar.operands.first() != Some(&Operand::LiteralBit32(64)) {
        return None;
    }
    let (scalar, wide, word) = (scalar.result_id?, wide.result_id?, builder.type_int(32, 1));
    let [least, most] = [-REACH, REACH].map(|limit| {
        let limit = builder.constant_bit64(scalar, limit.cast_unsigned());
        Operand::IdRef(lanes.map_or(limit, |lanes| builder.constant_composite(wide, vec![limit; lanes as usize])))
    });
    let (narrow, clamped, converted) =
        (lanes.map_or(word, |lanes| builder.type_vector(word, lanes)), builder.id(), builder.id());
    let given = Operand::IdRef(std::mem::replace(exponent, converted));
    let clamp = vec![Operand::IdRef(*set), Operand::LiteralExtInstInteger(Glsl::SClamp as u32), given, least, most];
    Some([
        Instruction::new(Op::ExtInst, Some(wide), Some(clamped), clamp),
        Instruction::new(Op::SConvert, Some(narrow), Some(converted), vec![Operand::IdRef(clamped)]),
    ])
}
