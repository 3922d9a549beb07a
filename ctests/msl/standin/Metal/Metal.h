// Enough of Apple's framework to parse a header that names its protocols.
@protocol MTLBuffer, MTLComputeCommandEncoder, MTLComputePipelineState, MTLDevice, MTLFunction, MTLLibrary;
