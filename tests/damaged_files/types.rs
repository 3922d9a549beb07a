//! Wrong types that the validator lets through.

use crate::{corpus, load};
use halyard::program::Module;
use halyard::translate::portable::to_wgsl;
use halyard::{Code, Options};
use rspirv::binary::Assemble;
use rspirv::spirv::Op;

#[test]
fn an_integer_dot_product_with_a_result_of_another_type_is_refused() {
    let program = load(&std::fs::read(corpus("iree/matmul_i8_native-314/executable.fb")).unwrap()).unwrap();
    to_wgsl(&program, 0, &Options::default()).unwrap();
    let Module::Spirv(words) = &program.modules[0] else { panic!("it is not SPIR-V") };
    for wrong in [Op::TypeBool, Op::TypeVector, Op::TypeStruct] {
        let mut module = rspirv::dr::load_words(words).unwrap();
        let ty = module.types_global_values.iter().find(|it| it.class.opcode == wrong).unwrap().result_id;
        let dot = module.all_inst_iter_mut().find(|it| it.class.opcode == Op::SDotAccSat).unwrap();
        dot.result_type = ty;
        let changed = load(bytemuck::cast_slice(&module.assemble()));
        let error = changed.and_then(|program| to_wgsl(&program, 0, &Options::default())).unwrap_err();
        assert!(error.code() == Code::InvalidArgument && error.message().contains("SDotAccSat"), "{error}");
    }
}
