//! The interpreter. It runs verified code, and knows nothing of devices: imports go to a [`Host`].

mod containers;
mod stack;

use super::bytecode::Module;
use super::bytecode::instruction::{Call, Callee, Global, Instruction, Register, Type};
use super::bytecode::operands::little_endian;
use super::limits;
use super::objects::bytes::{Bytes, Segments};
use super::objects::heap::Heap;
use super::objects::value::{Object, Value, wrong_type};
use crate::base::time::{self, Time};
use crate::base::views::check_range;
use crate::base::{Code, Error, Result, status};
use smallvec::SmallVec;
use stack::{Frame, Stack};
use std::sync::Arc;

/// The clock is read once in this many steps.
const STEPS_BETWEEN_CHECKS: usize = 1 << 12;
const STEPS_PER_IMPORT: usize = 16;
/// Work on this many bytes of a list or buffer counts as a step.
const BYTES_PER_STEP: usize = 8;

pub type Results = SmallVec<[Value; 2]>;

pub trait Host {
    fn is_resolved(&self, import: usize) -> bool;

    /// The arguments fit the import's convention, and so must the results.
    fn call(&mut self, import: usize, arguments: &[Value], tuple_counts: &[usize]) -> Result<Results>;
}

/// A program's state between calls.
#[derive(Clone)]
pub struct Globals {
    pub scalars: Vec<u8>,
    pub references: Vec<Option<Object>>,
}

/// What one call runs with.
pub struct Machine<'a> {
    pub module: &'a Module,
    pub segments: &'a Segments<'a>,
    /// A byte buffer for each segment.
    pub constants: &'a [Arc<usize>],
    /// Copied at the first store, so whoever holds the old ones can go back to them.
    pub globals: Arc<Globals>,
    pub heap: &'a Heap,
    pub deadline: Time,
    pub step_limit: usize,
}

/// Where a call goes on once its callee returns.
struct Caller<'a> {
    code: &'a [Instruction],
    next: usize,
    frame: Frame,
    results: &'a [Register],
}

impl<'a> Machine<'a> {
    /// The arguments fit the function's convention.
    pub fn run(&mut self, function: usize, arguments: Vec<Value>, host: &mut impl Host) -> Result<Vec<Value>> {
        let (mut stack, mut callers, mut values) = (Stack::default(), Vec::<Caller>::new(), arguments);
        let function = &self.module.functions[function];
        stack.enter(function)?;
        stack.set_all(&function.arguments, values.drain(..));
        let (mut code, mut next) = (&function.code[..], 0);
        let (mut steps, mut next_check) = (0usize, STEPS_BETWEEN_CHECKS);
        loop {
            if steps >= next_check {
                self.check_time(steps)?;
                next_check = steps + STEPS_BETWEEN_CHECKS;
            }
            // Only a failure with the code 0 can lead past the end.
            let instruction = code.get(next).ok_or_else(|| error!(Aborted, "the function ends without returning"))?;
            next += 1;
            steps += 1;
            match instruction {
                Instruction::Branch { index, edges } => {
                    let edge = &edges[index.map_or(0, |index| stack.size(index)).min(edges.len() - 1)];
                    for &(from, to) in &edge.copies {
                        let value = stack.take(from);
                        stack.set(to, value);
                    }
                    steps += edge.copies.len();
                    next = edge.target;
                }
                Instruction::Call(call) => {
                    let Call { callee, arguments, tuple_counts, results } = &**call;
                    stack.take_all(arguments, &mut values);
                    steps += arguments.len();
                    match *callee {
                        Callee::Import(import) => {
                            stack.set_all(results, host.call(import, &values, tuple_counts)?);
                            values.clear();
                            steps += STEPS_PER_IMPORT;
                        }
                        Callee::Function(function) => {
                            let function = &self.module.functions[function];
                            limits::check("the depth of the program's calls", callers.len() + 2, limits::CALL_DEPTH)?;
                            callers.push(Caller { code, next, frame: stack.enter(function)?, results });
                            stack.set_all(&function.arguments, values.drain(..));
                            steps += (function.word_count + function.reference_count) / BYTES_PER_STEP;
                            (code, next) = (&function.code, 0);
                        }
                    }
                }
                Instruction::Return(registers) => {
                    stack.take_all(registers, &mut values);
                    let Some(caller) = callers.pop() else { return Ok(values) };
                    stack.leave(caller.frame);
                    stack.set_all(caller.results, values.drain(..));
                    steps += registers.len();
                    (code, next) = (caller.code, caller.next);
                }
                Instruction::IsImportResolved { import, result } => {
                    stack.set_number(*result, host.is_resolved(*import).into());
                }
                other => steps += self.execute(other, &mut stack)? / BYTES_PER_STEP,
            }
        }
    }

    fn check_time(&self, steps: usize) -> Result<()> {
        limits::check("the number of steps that the program has taken", steps, self.step_limit)?;
        ensure!(time::remaining(self.deadline).is_some(), DeadlineExceeded, "the program ran past its deadline");
        Ok(())
    }

    /// Runs an instruction that goes on to the next, and gives the number of bytes that it worked through.
    fn execute(&mut self, instruction: &Instruction, stack: &mut Stack) -> Result<usize> {
        match *instruction {
            Instruction::Constant { bits, result } => stack.set_number(result, bits),
            Instruction::Compute { apply, operands, result } => {
                let bits = apply(operands.map(|operand| stack.number(operand)));
                stack.set_number(result, bits.ok_or_else(|| error!(InvalidArgument, "the program divides by zero"))?);
            }
            Instruction::LoadGlobal { global, result } => {
                let place = self.locate(global, result, stack)?;
                let value = match result {
                    Register::Number(_) => Value::Number(little_endian(&self.globals.scalars[place])),
                    Register::Reference(_) => Value::Reference(self.globals.references[place.start].clone()),
                };
                stack.set(result, value);
            }
            Instruction::StoreGlobal { global, value } => {
                let place = self.locate(global, value, stack)?;
                let (size, globals) = (place.len(), Arc::make_mut(&mut self.globals));
                match stack.take(value) {
                    Value::Number(bits) => globals.scalars[place].copy_from_slice(&bits.to_le_bytes()[..size]),
                    Value::Reference(object) => globals.references[place.start] = object,
                }
            }
            Instruction::Segment { index, result } => {
                stack.set_reference(result, Some(Object::Bytes(Bytes::Constant(self.constants[index].clone()))));
            }
            Instruction::Clear(ref registers) => {
                registers.iter().for_each(|&register| stack.set_reference(register, None));
                return Ok(registers.len() * BYTES_PER_STEP);
            }
            Instruction::Cast { source, ref wanted, result } => {
                let value = stack.take(source.into());
                if let Some(object) = value.object().filter(|object| !object.is_a(wanted)) {
                    return Err(wrong_type(
                        Some(object),
                        if let Type::Object(name) = wanted { name } else { "a number" },
                    ));
                }
                stack.set(result.into(), value);
            }
            Instruction::Switch { index, ref choices, default, result } => {
                let chosen = stack.get(choices.get(stack.size(index)).copied().unwrap_or(default));
                choices.iter().chain([&default]).for_each(|&register| stack.end_use(register));
                stack.set(result, chosen);
                return Ok(choices.len() * BYTES_PER_STEP);
            }
            Instruction::CompareReferences { left, right, equal, result } => {
                let identity = |register| stack.reference(register).map(Object::identity);
                let are_equal = identity(left) == right.and_then(identity);
                stack.set_number(result, (are_equal == equal).into());
            }
            Instruction::List(ref instruction) => return containers::on_list(instruction, stack, self.heap),
            Instruction::Bytes(ref instruction) => {
                return containers::on_bytes(instruction, stack, self.heap, self.segments);
            }
            Instruction::Fail { code, ref message } => {
                if let code @ 1.. = stack.number(code) as u32 {
                    return Err(program_failure(code, message));
                }
            }
            Instruction::Branch { .. }
            | Instruction::Call(_)
            | Instruction::Return(_)
            | Instruction::IsImportResolved { .. } => fail!(Internal, "control flow is `run`'s"),
        }
        Ok(0)
    }

    /// The bytes of a scalar global, or the index of a reference global, that `register` loads or stores.
    fn locate(&self, global: Global, register: Register, stack: &Stack) -> Result<std::ops::Range<usize>> {
        let start = match global {
            Global::Fixed(start) => start as usize,
            Global::Indirect(register) => stack.size(register),
        };
        let Register::Number(register) = register else {
            let count = self.globals.references.len();
            ensure!(start < count, OutOfRange, "there is no global {start}; there are {count}");
            return Ok(start..start + 1);
        };
        let size = if register.wide { 8 } else { 4 };
        check_range("the globals", start, size, self.globals.scalars.len()).map(|()| start..start + size)
    }
}

/// The error for a status code that the program gives. One that would blame Halyard, or that IREE gained
/// after the frozen headers, becomes `ABORTED`.
pub fn program_failure(code: u32, message: &str) -> Error {
    let known = (code <= Code::Unauthenticated as u32).then(|| status::from_code(code).err()).flatten();
    let code = known.map(|error| error.code()).filter(|&code| code != Code::Internal).unwrap_or(Code::Aborted);
    Error::new(code, format_args!("the program failed: {message}"))
}
