//! The most that a model asks of a device, as far as its constants tell.

#[derive(Clone, Debug, Default)]
pub struct Demands {
    pub buffer_size: u64,
    pub binding_size: u64,
    /// On any one axis.
    pub workgroups: u64,
}

impl Demands {
    /// Notes a call of an import, with those of its arguments that are known numbers.
    pub fn note(&mut self, import: &str, arguments: &[Option<u64>], tuple_counts: &[usize]) {
        /// A binding's number, slot, buffer, offset and length.
        const BINDING: usize = 5;
        // The largest number stands for the whole of a buffer.
        let raise =
            |most: &mut u64, value: &Option<u64>| *most = value.filter(|&it| it != u64::MAX).unwrap_or(0).max(*most);
        let (sizes, counts) = match import {
            "hal.allocator.allocate" => (4..5, 0..0),
            "hal.allocator.import" | "hal.device.queue.alloca" => (7..8, 0..0),
            "hal.command_buffer.dispatch" | "hal.command_buffer.dispatch2" => (0..0, 3..6),
            _ => (0..0, 0..0),
        };
        arguments.get(sizes).into_iter().flatten().for_each(|size| raise(&mut self.buffer_size, size));
        arguments.get(counts).into_iter().flatten().for_each(|count| raise(&mut self.workgroups, count));
        if import.starts_with("hal.command_buffer.dispatch") || import == "hal.command_buffer.push_descriptor_set" {
            let lengths = arguments.iter().rev().step_by(BINDING).take(tuple_counts.last().copied().unwrap_or(0));
            lengths.for_each(|length| raise(&mut self.binding_size, length));
        }
    }
}
