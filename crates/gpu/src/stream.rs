//! Streams items through a kernel, in parts that fit the device.

use std::collections::HashMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};

use wgpu::BufferUsages;

use crate::{Device, Error, Kernel};

/// The most rows in one part: a few times the workgroups that a large GPU holds at once, yet few
/// enough that the host works on one part of a batch while the device works on the next.
const MOST_ROWS: usize = 16_384;
/// Passes share a submission until it has this many workgroups. A driver's watchdog times a whole
/// submission, and not each dispatch, so short passes alone do not keep it from resetting the GPU.
const WORKGROUPS_PER_SUBMISSION: u64 = 65_536;

/// A `vec4f`.
pub type Quad = [f32; 4];

/// One problem.
#[derive(Clone, Debug)]
pub struct Item {
    /// Each is sent once for all the items of a part that have that very `Arc`.
    pub common: [Arc<[Quad]>; 2],
    /// Its own numbers.
    pub own: Vec<Quad>,
    /// How many rows work on it.
    pub rows: u16,
}

/// What one part gave.
#[derive(Debug)]
pub struct Outputs<T> {
    /// Each item's tag, and where its rows' outputs are among the numbers.
    pub items: Vec<(T, Range<usize>)>,
    /// The outputs of all rows, read as `f32`.
    pub numbers: Vec<f32>,
    /// The device memory that was held while it ran, where the graphics API says.
    pub reserved_bytes: Option<u64>,
}

/// A part that is being gathered.
struct Load<T> {
    input: Vec<Quad>,
    rows: Vec<[u32; 4]>,
    /// By address. The `Arc` is kept, so that no other can take that address.
    common: HashMap<*const Quad, (u32, Arc<[Quad]>)>,
    items: Vec<(T, Range<usize>)>,
}

/// A part that the device is working on.
struct Flight<T> {
    items: Vec<(T, Range<usize>)>,
    /// Its last submission; absent if the device refused that.
    index: Option<wgpu::SubmissionIndex>,
    readback: wgpu::Buffer,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl<T> Load<T> {
    fn new() -> Self {
        Self { input: Vec::new(), rows: Vec::new(), common: HashMap::new(), items: Vec::new() }
    }

    /// The bytes of its largest buffer, were an item added.
    fn bytes_with(&self, kernel: &Kernel, item: &Item) -> u64 {
        let unsent = item.common.iter().filter(|common| !self.common.contains_key(&common.as_ptr()));
        let common: usize = unsent.map(|common| common.len()).sum();
        let input = (self.input.len() + common + item.own.len()) * size_of::<Quad>();
        let row = kernel.state_bytes.max(kernel.output_bytes).max(size_of::<[u32; 4]>() as u64);
        (input as u64).max((self.rows.len() as u64 + u64::from(item.rows)) * row)
    }

    fn add(&mut self, kernel: &Kernel, tag: T, Item { common, own, rows }: Item) {
        let [first_at, second_at] = common.map(|common| {
            let sent = self.common.entry(common.as_ptr()).or_insert_with(|| {
                self.input.extend_from_slice(&common);
                ((self.input.len() - common.len()) as u32, common)
            });
            sent.0
        });
        let (first, numbers) = (self.rows.len(), kernel.output_bytes as usize / size_of::<f32>());
        self.rows
            .extend((0..rows).map(|ordinal| [first_at, second_at, self.input.len() as u32, ordinal.into()]));
        self.input.extend(own);
        self.items.push((tag, first * numbers..self.rows.len() * numbers));
    }
}

impl Device {
    /// Runs a kernel on every item, and hands the outputs to `sink` in the items' order.
    ///
    /// Items are split into parts that fit the device's buffers. All passes of one run with no word
    /// from the host, which meanwhile sinks the one before and gathers the next. After an error, what `sink`
    /// was given stands.
    pub fn stream<T>(
        &self,
        kernel: &Kernel,
        items: impl IntoIterator<Item = (T, Item)>,
        mut sink: impl FnMut(Outputs<T>),
    ) -> Result<(), Error> {
        let limit = self.buffer_limit;
        let fit = |needed: u64| if needed > limit { Err(Error::TooLarge { needed, limit }) } else { Ok(()) };
        let (mut items, mut flying) = (items.into_iter().peekable(), None);
        loop {
            let mut load = Load::new();
            while let Some((tag, item)) = items.next_if(|(_, item)| {
                let has_room = load.rows.len() + usize::from(item.rows) <= MOST_ROWS || load.rows.is_empty();
                has_room && load.bytes_with(kernel, item) <= limit
            }) {
                load.add(kernel, tag, item);
            }
            let next = (!load.items.is_empty()).then(|| self.submit(kernel, load));
            if let Some(flight) = flying.take() {
                sink(self.collect(flight)?);
            }
            flying = next;
            if flying.is_none() {
                return items
                    .next()
                    .map_or(Ok(()), |(_, item)| fit(Load::<T>::new().bytes_with(kernel, &item)));
            }
        }
    }

    fn buffer(&self, bytes: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes,
            usage,
            mapped_at_creation: false,
        })
    }

    fn upload(&self, bytes: &[u8]) -> wgpu::Buffer {
        // A binding cannot be empty.
        let size = bytes.len().max(size_of::<Quad>()) as u64;
        let buffer = self.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytes);
        buffer
    }

    fn submit<T>(&self, kernel: &Kernel, load: Load<T>) -> Flight<T> {
        let [state_bytes, output_bytes] =
            [kernel.state_bytes, kernel.output_bytes].map(|bytes| bytes * load.rows.len().max(1) as u64);
        let outputs = self.buffer(output_bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let readback = self.buffer(output_bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let buffers = [
            self.upload(bytemuck::cast_slice(&load.input)),
            self.upload(bytemuck::cast_slice(&load.rows)),
            self.buffer(state_bytes, BufferUsages::STORAGE),
            outputs.clone(),
        ];
        let entries: Vec<_> = (0..)
            .zip(&buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let group = wgpu::BindGroupDescriptor { label: None, layout: &kernel.layout, entries: &entries };
        self.dispatch(kernel, &self.device.create_bind_group(&group), load.rows.len() as u32);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&outputs, 0, &readback, 0, output_bytes);
        let index = self.queue.submit([encoder.finish()]);
        let (sender, mapped) = mpsc::channel();
        // No one listens if the stream has failed in the meantime.
        readback.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        Flight { items: load.items, index, readback, mapped }
    }

    /// Queues all passes, and waits for none.
    fn dispatch(&self, kernel: &Kernel, group: &wgpu::BindGroup, rows: u32) {
        let mut passes = kernel.passes.iter().peekable();
        while passes.peek().is_some() {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let (mut pass, mut workgroups) = (encoder.begin_compute_pass(&Default::default()), 0);
            pass.set_bind_group(0, group, &[]);
            while let Some((pipeline, width)) = passes.next_if(|_| workgroups < WORKGROUPS_PER_SUBMISSION) {
                pass.set_pipeline(pipeline);
                pass.dispatch_workgroups(rows, *width, 1);
                workgroups += u64::from(rows) * u64::from(*width);
            }
            drop(pass);
            self.queue.submit([encoder.finish()]);
        }
    }

    fn collect<T>(&self, Flight { items, index, readback, mapped }: Flight<T>) -> Result<Outputs<T>, Error> {
        self.unless_lost(Ok(()))?;
        let reserved_bytes =
            self.device.generate_allocator_report().map(|report| report.total_reserved_bytes);
        let read = || -> Result<_, Box<dyn std::error::Error>> {
            // If the driver loses the device during the wait, wgpu panics.
            let wait = || self.device.poll(wgpu::PollType::Wait { submission_index: index, timeout: None });
            catch_unwind(AssertUnwindSafe(wait)).map_err(|_| "its driver failed")??;
            mapped.recv()??;
            Ok(bytemuck::pod_collect_to_vec(&readback.get_mapped_range(..)?))
        };
        let numbers = read().map_err(|error| error.to_string());
        Ok(Outputs { items, numbers: self.unless_lost(numbers)?, reserved_bytes })
    }
}
