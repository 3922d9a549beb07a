//! A loaded model with its state: initialising it, calling it and copying it.

use super::boundary::{self, HostValue};
use super::bytecode::Export;
use super::describe::types::ModelInfo;
use super::describe::{FINALIZER, INITIALIZER};
use super::imports::{Imports, context::Context};
use super::linked::Linked;
use super::objects::fence::Fence;
use super::objects::heap::Heap;
use super::objects::value::{Object, Value};
use super::parameters::Parameters;
use super::timeline::{CallSequence, Capture, Timepoint};
use super::vm::{Globals, Machine};
use super::{duplicate, limits};
use crate::base::mapped::MappedFile;
use crate::base::time::{self, Time};
use crate::base::{Context as _, Counted, Ref, Result, trace};
use crate::device::layout::{MAX_CONSTANTS, MAX_SETS};
use crate::driver::device::HalDevice;
use crate::driver::layout::{Layout, Set};
use crate::driver::semaphore;
use crate::hal::executable::PipelineLayout;
use crate::hal::{self, SemaphoreList};
use crate::kernel::Stream;
use crate::program::format::cure_for_target;
use std::borrow::Cow;
use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

/// How long a program's finaliser may take, in nanoseconds. Releasing a model must not hang.
const FINALIZER_TIME: i64 = 1_000_000_000;

/// What all the instances of a model share.
struct Shared<'a> {
    linked: Linked,
    segments: Vec<Cow<'a, [u8]>>,
    /// A byte buffer for each segment.
    constants: Vec<Arc<usize>>,
    parameters: Parameters,
    layout: Ref<PipelineLayout>,
    device: Ref<hal::Device>,
}

pub struct Instance {
    globals: Arc<Globals>,
    /// Queued calls that may not have ended, oldest first, each with the state to go back to if it fails.
    queued: VecDeque<(Timepoint, Arc<Globals>)>,
    heap: Heap,
    /// Last, so that the device outlives the objects in the state.
    shared: Arc<Shared<'static>>,
}

/// When a call runs.
#[derive(Clone, Copy)]
pub struct Schedule {
    /// What a queued call waits for and signals. Without them, the call returns when its work is done.
    pub fences: Option<[SemaphoreList; 2]>,
    pub deadline: Time,
}

/// One run of an exported function.
struct Invocation<'a> {
    export: &'a Export,
    arguments: Vec<Value>,
    globals: &'a Arc<Globals>,
    deadline: Time,
    step_limit: usize,
}

impl Shared<'_> {
    fn context<'a>(&'a self, heap: &'a Heap, timeline: CallSequence<'a>) -> Context<'a> {
        Context {
            device: &self.device,
            layout: &self.layout,
            parameters: &self.parameters,
            segments: &self.segments,
            file: None,
            heap,
            timeline,
            inputs: &[],
            uncompiled: Vec::new(),
            refused_target: None,
        }
    }

    /// Gives the results and the new state. On failure, work that has not started is cancelled.
    fn run(&self, invocation: Invocation, context: Context) -> Result<(Vec<Value>, Arc<Globals>, Timepoint)> {
        let Invocation { export, mut arguments, globals, deadline, step_limit } = invocation;
        let (Linked { module, handlers, .. }, inputs) = (&self.linked, arguments.clone());
        if export.takes_fences {
            arguments.extend([Value::Reference(None), Object::Fence(Arc::new(Fence::unsignalled())).into()]);
        }
        let wanted = module.functions[export.function].arguments.len();
        ensure!(arguments.len() == wanted, InvalidArgument, "`{}` takes arguments, and should not", export.name);
        let signal = arguments.last().filter(|_| export.takes_fences).cloned();
        let mut machine = Machine {
            module,
            segments: &self.segments,
            constants: &self.constants,
            globals: globals.clone(),
            heap: context.heap,
            deadline,
            step_limit,
        };
        let mut imports =
            Imports { declared: &module.imports, handlers, context: Context { inputs: &inputs, ..context } };
        let outcome = machine.run(export.function, arguments, &mut imports).and_then(|results| {
            if let Some(Object::Fence(fence)) = signal.as_ref().and_then(Value::object) {
                fence.is_queued()?;
            }
            imports.context.compile_executables()?;
            imports.context.timeline.finish().map(|end| (results, machine.globals, end))
        });
        outcome.map_err(|error| {
            imports.context.timeline.cancel(&error);
            imports
                .context
                .refused_target
                .as_deref()
                .filter(|_| export.name == INITIALIZER)
                .map_or(error, cure_for_target)
        })
    }

    /// Copies the segments that later calls can reach, so that nothing refers to the model's file any more.
    fn detach(self) -> Shared<'static> {
        let needs = self.linked.later_needs();
        let keep = |(index, segment): (usize, Cow<[u8]>)| {
            let is_needed = needs.segments.contains(&index) || Arc::strong_count(&self.constants[index]) > 1;
            Cow::Owned(if is_needed { segment.into_owned() } else { Vec::new() })
        };
        let segments = self.segments.into_iter().enumerate().map(keep).collect();
        let parameters = if needs.parameters { self.parameters } else { Parameters::new() };
        Shared {
            segments,
            parameters,
            linked: self.linked,
            constants: self.constants,
            layout: self.layout,
            device: self.device,
        }
    }
}

impl Instance {
    /// Verifies a model and runs its initialiser. `file` is the mapping that `bytes` lie in, if there is one.
    pub fn load(
        device: &hal::Device,
        bytes: &[u8],
        file: Option<&MappedFile>,
        parameters: &Parameters,
    ) -> Result<Self> {
        let (linked, segments) = Linked::read(bytes)?;
        let _span = trace::span(|| "initialise model".into());
        linked.info.warnings(parameters).iter().for_each(|warning| log!(Warning, "{warning}"));
        let (allocator, heap) = (device.host_allocator()?, Heap::default());
        let shared = Shared {
            constants: (0..segments.len()).map(Arc::new).collect(),
            segments: segments.into_iter().map(Cow::Borrowed).collect(),
            parameters: parameters.clone(),
            layout: Layout::create(MAX_CONSTANTS, &[Set::create(&[], allocator)?.as_ptr(); MAX_SETS], allocator)?,
            device: device.retain(),
            linked,
        };
        let module = &shared.linked.module;
        let mut globals = Arc::new(Globals {
            scalars: vec![0; module.global_bytes],
            references: vec![None; module.global_references],
        });
        if let Some(export) = module.export(INITIALIZER) {
            let context = Context { file, ..shared.context(&heap, CallSequence::new(device, time::FUTURE, true)?) };
            let (deadline, step_limit) = (time::FUTURE, limits::INITIALIZER_STEPS);
            let invocation = Invocation { export, arguments: Vec::new(), globals: &globals, deadline, step_limit };
            globals = shared.run(invocation, context)?.1;
        }
        Ok(Self { globals, queued: VecDeque::new(), heap, shared: Arc::new(shared.detach()) })
    }

    pub fn load_file(device: &hal::Device, path: &Path, parameters: &Parameters) -> Result<Self> {
        let file = MappedFile::open(path)?;
        Self::load(device, &file, Some(&file), parameters).context(|| format!("in {}", path.display()))
    }

    pub fn info(&self) -> &ModelInfo {
        &self.shared.linked.info
    }

    /// Forgets the queued calls that have ended. One that failed has failed all those after it too.
    fn settle(&mut self) {
        while let Some((end, before)) = self.queued.front() {
            match end.is_reached() {
                Ok(true) => drop(self.queued.pop_front()),
                Ok(false) => return,
                Err(_) => {
                    self.globals = before.clone();
                    self.queued.clear();
                }
            }
        }
    }

    /// A timeline that starts after the queued calls and `waits`.
    fn timeline(&self, waits: SemaphoreList, deadline: Time, blocks: bool) -> Result<CallSequence<'_>> {
        let mut timeline = CallSequence::new(&self.shared.device, deadline, blocks)?;
        timeline.start_after(self.queued.back().map(|(end, _)| end), waits).map(|()| timeline)
    }

    /// Calls the function at this position in [`Self::info`]. A call that fails leaves the globals as they were.
    pub fn call(&mut self, function: usize, inputs: &[HostValue], schedule: Schedule) -> Result<Vec<HostValue>> {
        self.call_or_capture(function, inputs, schedule, None)
    }

    /// As `call`, in order with a stream's other work.
    pub fn call_in(&mut self, stream: &mut Stream, function: usize, inputs: &[HostValue]) -> Result<Vec<HostValue>> {
        let queue = HalDevice::of(&self.shared.device)?.queue().clone();
        let is_same_device = queue.gpu.handle == stream.gpu().handle;
        ensure!(is_same_device, InvalidArgument, "the model belongs to another device");
        let queued = |fences| Schedule { fences: Some(fences), deadline: time::FUTURE };
        if stream.is_capturing() {
            let capture = Capture::default();
            let outputs = self.call_or_capture(function, inputs, queued(Default::default()), Some(&capture))?;
            stream.append(capture.into_inner());
            return Ok(outputs);
        }
        stream.lend(|own, value| {
            let wrapped = semaphore::wrap(own.clone(), &queue, self.shared.device.host_allocator()?)?;
            let (semaphores, values) = ([wrapped.as_ptr()], [[value], [value + 1]]);
            self.call(function, inputs, queued(values.each_ref().map(|value| SemaphoreList::of(&semaphores, value))))
        })
    }

    fn call_or_capture(
        &mut self,
        function: usize,
        inputs: &[HostValue],
        schedule: Schedule,
        capture: Option<&Capture>,
    ) -> Result<Vec<HostValue>> {
        self.settle();
        let (Shared { linked, device, .. }, Schedule { fences, deadline }) = (&*self.shared, schedule);
        let (info, export) = (&linked.info.functions[function], &linked.module.exports[linked.exports[function]]);
        let _span = trace::span(|| format!("call {}", info.name));
        let run = || {
            let arguments = boundary::inputs(device, info, inputs)?;
            let mut timeline =
                self.timeline(fences.map(|[waits, _]| waits).unwrap_or_default(), deadline, fences.is_none())?;
            timeline.capture = capture;
            let invocation = Invocation { export, arguments, globals: &self.globals, deadline, step_limit: usize::MAX };
            let (results, globals, end) = self.shared.run(invocation, self.shared.context(&self.heap, timeline))?;
            ensure!(
                capture.is_none() || Arc::ptr_eq(&globals, &self.globals),
                FailedPrecondition,
                "a stream cannot capture a function that changes the model's state"
            );
            let outputs = boundary::outputs(device, info, results)?;
            fences.map_or(Ok(()), |[_, signals]| end.then_signal(device, signals))?;
            Ok::<_, crate::Error>((outputs, globals, end))
        };
        let (outputs, globals, end) = run().context(|| format!("calling `{}`", info.name))?;
        let before = std::mem::replace(&mut self.globals, globals);
        if fences.is_some() {
            self.queued.push_back((end, before));
        }
        Ok(outputs)
    }

    /// Another instance, with a copy of the state that this one has once its queued calls have ended.
    pub fn duplicate(&mut self) -> Result<Self> {
        // Their failure is for their own fences to report.
        self.queued.back().map(|(end, _)| end.wait(time::FUTURE));
        self.settle();
        let heap = Heap::default();
        let mut context = self.shared.context(&heap, self.timeline(SemaphoreList::default(), time::FUTURE, true)?);
        let globals = duplicate::globals(&mut context, &self.globals)?;
        context.timeline.drain()?;
        Ok(Self { globals: globals.into(), queued: VecDeque::new(), heap: heap.clone(), shared: self.shared.clone() })
    }

    fn finalize(&mut self) -> Result<()> {
        self.settle();
        let Some(export) = self.shared.linked.module.export(FINALIZER) else { return Ok(()) };
        let (deadline, step_limit) = (time::deadline_after(FINALIZER_TIME), limits::INITIALIZER_STEPS);
        let context = self.shared.context(&self.heap, self.timeline(SemaphoreList::default(), deadline, false)?);
        let invocation = Invocation { export, arguments: Vec::new(), globals: &self.globals, deadline, step_limit };
        self.shared.run(invocation, context).map(drop)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let Err(error) = self.finalize() {
            log!(Warning, "a model's finaliser failed: {error}");
        }
    }
}
