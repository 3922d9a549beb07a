//! Many things with one name, which would take a time that is the square of their number.

use crate::assembly::{named_kernel, repeat};
use crate::{assert_refused, corpus, load};
use halyard::Code;
use halyard::program::{disassemble_spirv, spirv_words};
use object::read::elf::{ElfFile64, SectionHeader};
use object::{LittleEndian, Object, ObjectSection};

const MANY: usize = 30_000;

#[test]
fn spirv_with_one_name_for_many_ids_is_still_validated() {
    let (names, constants) = (repeat(0..MANY, "OpName %x# \"param\""), repeat(0..MANY, "%c# = OpConstant %uint 1"));
    let sums = repeat(0..MANY, "%x# = OpIAdd %uint %c# %one");
    let code = named_kernel(&names, &constants, &sums);
    load(&code).unwrap();
    assert_eq!(disassemble_spirv(&spirv_words(&code).unwrap()).unwrap().matches("OpName").count(), MANY);

    // The message shows which name the validator had for the id.
    let wrong = named_kernel(&(names + "OpName %wrong \"param\""), &constants, &(sums + "%wrong = OpNot %bool %one"));
    assert_refused(wrong, Code::InvalidArgument, "%id");
}

#[test]
fn elf_symbols_that_share_a_long_name_are_refused() {
    let mut bytes = std::fs::read(corpus("tvm/vulkan_vadd_dyn/module.so")).unwrap();
    let file = ElfFile64::<LittleEndian>::parse(&bytes[..]).unwrap();
    let symbols = file.section_by_name(".dynsym").unwrap();
    let sections = [symbols.index().0, symbols.elf_section_header().sh_link(LittleEndian) as usize];
    let headers = sections.map(|index| file.elf_header().e_shoff.get(LittleEndian) as usize + 64 * index);

    let mut symbol = [0; 24];
    (symbol[0], symbol[6]) = (1, 1);
    for (header, contents) in headers.into_iter().zip([symbol.repeat(MANY), [vec![b'a'; 1 << 20], vec![0]].concat()]) {
        let place = [bytes.len(), contents.len()].map(|number| (number as u64).to_le_bytes());
        bytes[header + 24..][..16].copy_from_slice(place.as_flattened());
        bytes.extend(contents);
    }
    assert_refused(bytes, Code::ResourceExhausted, "symbols' names");
}
