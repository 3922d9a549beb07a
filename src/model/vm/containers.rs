//! Runs the instructions on lists and byte buffers. Each gives the number of bytes that it worked through.

use super::stack::Stack;
use crate::base::Result;
use crate::model::bytecode::instruction::{
    BytesInstruction, ListInstruction, NumberRegister, Position, ReferenceRegister,
};
use crate::model::bytecode::operands::little_endian;
use crate::model::objects::bytes::{Bytes, Segments};
use crate::model::objects::heap::Heap;
use crate::model::objects::value::{Element, List, Object, wrong_type};
use std::sync::Arc;

/// IREE hashes with SipHash-2-4, whose key is the bytes 0 to 15.
const HASH_KEY: (u64, u64) = (0x0706_0504_0302_0100, 0x0F0E_0D0C_0B0A_0908);

fn list(stack: &Stack, register: ReferenceRegister) -> Result<&List> {
    match stack.reference(register) {
        Some(Object::List(list)) => Ok(list),
        other => Err(wrong_type(other, "vm.list")),
    }
}

fn bytes(stack: &Stack, register: ReferenceRegister) -> Result<&Bytes> {
    match stack.reference(register) {
        Some(Object::Bytes(bytes)) => Ok(bytes),
        other => Err(wrong_type(other, "vm.buffer")),
    }
}

pub fn on_list(instruction: &ListInstruction, stack: &mut Stack, heap: &Heap) -> Result<usize> {
    match *instruction {
        ListInstruction::Create { ref element, capacity, result } => {
            let created = List::new(heap, element.clone())?;
            created.reserve(stack.size(capacity))?;
            stack.set_reference(result, Some(Object::List(Arc::new(created))));
        }
        ListInstruction::Reserve { list: register, capacity } => {
            list(stack, register)?.reserve(stack.size(capacity))?
        }
        ListInstruction::Size { list: register, result } => {
            stack.set_number(result, list(stack, register)?.len() as u64)
        }
        ListInstruction::Resize { list: register, size } => {
            let (list, size) = (list(stack, register)?, stack.size(size));
            let change = list.len().abs_diff(size);
            return list.resize(size).map(|()| change * size_of::<Element>());
        }
        ListInstruction::GetNumber { list: register, index, kind, result } => {
            stack.set_number(result, list(stack, register)?.number(stack.size(index), kind)?);
        }
        ListInstruction::GetReference { list: register, index, ref wanted, result } => {
            let object = list(stack, register)?.reference(stack.size(index))?;
            stack.set_reference(result, object.filter(|object| object.is_a(wanted)));
        }
        ListInstruction::Set { list: register, index, kind, value } => {
            list(stack, register)?.set(stack.size(index), Element::new(stack.get(value), kind))?;
            stack.end_use(value);
        }
    }
    Ok(0)
}

pub fn on_bytes(instruction: &BytesInstruction, stack: &mut Stack, heap: &Heap, segments: &Segments) -> Result<usize> {
    let read = |stack: &Stack, Position { buffer, offset }, length: NumberRegister| {
        bytes(stack, buffer)?.read(segments, stack.size(offset), stack.size(length))
    };
    let scaled = |stack: &Stack, elements: NumberRegister, size: u8| stack.size(elements).saturating_mul(size.into());
    Ok(match *instruction {
        BytesInstruction::Create { length, result } => {
            let length = stack.size(length);
            stack.set_reference(result, Some(Object::Bytes(Bytes::zeros(heap, length)?)));
            length
        }
        BytesInstruction::Clone { source, length, result } => {
            let contents = read(stack, source, length)?;
            stack.set_reference(result, Some(Object::Bytes(Bytes::copy_of(heap, &contents)?)));
            contents.len()
        }
        BytesInstruction::Length { buffer, result } => {
            stack.set_number(result, bytes(stack, buffer)?.len(segments) as u64);
            0
        }
        BytesInstruction::Copy { source, target, length } => {
            let contents = read(stack, source, length)?;
            let copy = |target: &mut [u8]| target.copy_from_slice(&contents);
            bytes(stack, target.buffer)?.write(stack.size(target.offset), contents.len(), copy)?;
            contents.len()
        }
        BytesInstruction::Compare { left, right, length, result } => {
            let (left, right) = (read(stack, left, length)?, read(stack, right, length)?);
            stack.set_number(result, (left == right).into());
            left.len()
        }
        BytesInstruction::Hash { source, length, result } => {
            let contents = read(stack, source, length)?;
            stack
                .set_number(result, siphasher::sip::SipHasher24::new_with_keys(HASH_KEY.0, HASH_KEY.1).hash(&contents));
            contents.len()
        }
        BytesInstruction::Load { source, size, signed, result } => {
            let element =
                bytes(stack, source.buffer)?.read(segments, scaled(stack, source.offset, size), size.into())?;
            let (bits, unused) = (little_endian(&element), 64 - 8 * size);
            stack.set_number(result, if signed { ((bits << unused) as i64 >> unused) as u64 } else { bits });
            0
        }
        BytesInstruction::Fill { target, count, size, value } => {
            let length = count.map_or(size.into(), |count| scaled(stack, count, size));
            let element = &stack.number(value).to_le_bytes()[..size.into()];
            bytes(stack, target.buffer)?.write(scaled(stack, target.offset, size), length, |range| {
                range.chunks_exact_mut(element.len()).for_each(|place| place.copy_from_slice(element));
            })?;
            length
        }
    })
}
