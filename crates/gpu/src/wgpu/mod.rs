//! The back end for all other GPUs. The kernel is printed as WGSL, which wgpu translates for
//! Vulkan, Metal or DirectX 12. Start reading at `impl Driver for Wgpu`.

mod adapters;
mod wgsl;

use crate::card::lock;
use crate::driver::{CallResult, Driver, Launch, ListedGpu};
use crate::kernel::Shape;
use crate::kernel::program::{Access, Program};
use crate::receipts::UNFINISHED;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, mpsc};
use swarlife_core::{AnyRule, RuleCircuit, available_memory};
use wgpu::{BufferUsages, DeviceType, ErrorFilter};

/// The most blocks in one dimension of a launch.
const MOST_BLOCKS: u32 = 65_535;
/// The bytes that end every transfer, to show that it has arrived.
const MARKER: [u8; 4] = *b"done";

/// Returns the columns and rows of a grid with at least `blocks`. Any spare blocks find nothing to do.
fn grid(blocks: u32) -> (u32, u32) {
    let rows = blocks.div_ceil(MOST_BLOCKS);
    (blocks.div_ceil(rows), rows)
}

/// A GPU that is open through wgpu.
pub struct Wgpu {
    info: wgpu::AdapterInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// The reason why the device was lost, if it has been. wgpu then ignores most calls, and
    /// reports no error.
    loss: Arc<Mutex<Option<String>>>,
    /// A countdown of dispatches and submissions, for tests. The one that finds it at 0 is silently
    /// dropped.
    #[cfg(test)]
    pub until_dropped_work: std::sync::atomic::AtomicI64,
}

pub struct Pipeline {
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

/// Joins the several indented lines of a wgpu error into one.
fn one_line(error: impl ToString) -> String {
    error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Wgpu {
    /// Turns the errors of the calls in `work`, which wgpu would otherwise panic on, into a failure.
    fn guarded<T>(&self, work: impl FnOnce() -> CallResult<T>) -> CallResult<T> {
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let outcome = work();
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        let loss = lock(&self.loss).clone();
        loss.or(errors.first().map(one_line)).map_or(outcome, Err)
    }

    /// Waits for all submitted work. This avoids `Device::poll`, which panics if the GPU is lost.
    fn wait(&self) -> CallResult {
        let device = self.device.as_core().ok_or("it is not a native device")?;
        device.poll(wgpu::wgt::PollType::wait_indefinitely()).map(drop).map_err(one_line)
    }

    fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> CallResult {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        if !self.drops_next_work() {
            self.queue.submit([encoder.finish()]);
        }
        self.wait()
    }

    /// Returns whether a test wants the next dispatch or submission to be lost.
    fn drops_next_work(&self) -> bool {
        #[cfg(test)]
        return self.until_dropped_work.fetch_sub(1, std::sync::atomic::Ordering::Relaxed) == 0;
        #[cfg(not(test))]
        false
    }

    /// Moves `upload` to the start of `buffer`, and then the start of `buffer` to `download`. Either may be empty.
    ///
    /// The submission ends by copying [`MARKER`] from the host's side back to the host's side, so a
    /// submission that was dropped or cut short is noticed.
    fn transfer(&self, buffer: &wgpu::Buffer, upload: &[u32], download: &mut [u32]) -> CallResult {
        let (upload, download): (&[u8], &mut [u8]) =
            (bytemuck::cast_slice(upload), bytemuck::cast_slice_mut(download));
        let (upload_bytes, download_bytes) = (upload.len() as u64, download.len() as u64);
        let marker_bytes = MARKER.len() as u64;
        let outgoing = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: upload_bytes + marker_bytes,
            usage: BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        });
        {
            let mut view = outgoing.get_mapped_range_mut(..).map_err(one_line)?;
            view.slice(..upload.len()).copy_from_slice(upload);
            view.slice(upload.len()..).copy_from_slice(&MARKER);
        }
        outgoing.unmap();
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let incoming = self.buffer((download.len() + MARKER.len()) / 4, usage);
        self.submit(|encoder| {
            encoder.copy_buffer_to_buffer(&outgoing, 0, buffer, 0, upload_bytes);
            encoder.copy_buffer_to_buffer(buffer, 0, &incoming, 0, download_bytes);
            encoder.copy_buffer_to_buffer(
                &outgoing,
                upload_bytes,
                &incoming,
                download_bytes,
                marker_bytes,
            );
        })?;

        let (sender, mapped) = mpsc::channel();
        incoming.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        self.wait()?;
        mapped.recv().map_err(one_line)?.map_err(one_line)?;
        let received = incoming.get_mapped_range(..).map_err(one_line)?;
        download.copy_from_slice(received.strip_suffix(&MARKER).ok_or(UNFINISHED)?);
        Ok(())
    }

    #[cfg(test)]
    pub fn lose(&self) {
        self.device.destroy();
    }

    fn buffer(&self, words: usize, usage: BufferUsages) -> wgpu::Buffer {
        let size = 4 * words as u64;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    fn bind(&self, Launch { program, buffers, .. }: &Launch<'_, Self>) -> wgpu::BindGroup {
        let entry = |(binding, buffer): (u32, _)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::Buffer::as_entire_binding(buffer),
        };
        let entries: Vec<_> = (0..).zip(buffers.iter().copied()).map(entry).collect();
        let layout = &program.layout;
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }
}

impl Driver for Wgpu {
    type Buffer = wgpu::Buffer;
    type Compiled = Pipeline;

    fn list() -> Option<CallResult<Vec<ListedGpu>>> {
        let all: Vec<_> = adapters::all().iter().enumerate().map(adapters::describe).collect();
        (!all.is_empty()).then_some(Ok(all))
    }

    fn may_have_hardware() -> bool {
        adapters::may_have_hardware()
    }

    fn open(index: usize) -> CallResult<Self> {
        let adapter = &adapters::all()[index];
        let descriptor = wgpu::DeviceDescriptor {
            required_features: wgpu::Features::IMMEDIATES,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(one_line)?;
        let loss = Arc::new(Mutex::new(None));
        let (lost, uncaught) = (loss.clone(), loss.clone());
        device.set_device_lost_callback(move |_, why| {
            *lock(&lost) = Some(format!("the device was lost: {why}"))
        });
        device.on_uncaptured_error(Arc::new(move |error| *lock(&uncaught) = Some(one_line(error))));
        Ok(Self {
            info: adapter.get_info(),
            device,
            queue,
            loss,
            #[cfg(test)]
            until_dropped_work: (-1).into(),
        })
    }

    fn circuit(rule: &AnyRule) -> RuleCircuit {
        RuleCircuit::with_two_inputs(rule)
    }

    fn shape(&self, rule: &AnyRule, _: (usize, usize)) -> Shape {
        adapters::shape(self.info.vendor, rule)
    }

    fn largest_buffer(&self) -> usize {
        let limits = self.device.limits();
        // A launch on this much takes a tenth of a second on the slowest GPUs of each kind.
        let short =
            if self.info.device_type == DeviceType::DiscreteGpu { 1 << 30 } else { 1 << 27 };
        (limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(short) / 4) as usize
    }

    fn free_memory(&self) -> CallResult<Option<u64>> {
        // These kinds of GPU use the host's memory. The others show their limit only when it is
        // reached.
        let is_shared =
            matches!(self.info.device_type, DeviceType::Cpu | DeviceType::IntegratedGpu);
        Ok(is_shared.then(available_memory).flatten())
    }

    fn compile(&self, program: &Program) -> CallResult<Pipeline> {
        let entries: Vec<_> = (program.buffers.iter())
            .map(|buffer| wgpu::BindGroupLayoutEntry {
                binding: buffer.number as u32,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Storage {
                        read_only: buffer.access == Access::Read,
                    },
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            })
            .collect();
        self.guarded(|| {
            let (device, label) = (&self.device, None);
            let source = wgpu::ShaderSource::Wgsl(wgsl::print(program).into());
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label,
                entries: &entries,
            });
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label,
                    bind_group_layouts: &[Some(&layout)],
                    immediate_size: 4 * program.arguments as u32,
                })),
                module: &device
                    .create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            });
            Ok(Pipeline { pipeline, layout })
        })
    }

    fn block_counts(&self, _: &Pipeline) -> CallResult<Vec<usize>> {
        Ok(adapters::block_counts(&self.info))
    }

    fn allocate(&self, words: usize) -> CallResult<Option<wgpu::Buffer>> {
        self.guarded(|| {
            let scope = self.device.push_error_scope(ErrorFilter::OutOfMemory);
            let buffer = self.buffer(
                words,
                BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
            );
            Ok(pollster::block_on(scope.pop()).is_none().then_some(buffer))
        })
    }

    fn write(&self, buffer: &wgpu::Buffer, words: &[u32]) -> CallResult {
        self.guarded(|| self.transfer(buffer, words, &mut []))
    }

    fn read(&self, buffer: &wgpu::Buffer, words: &mut [u32]) -> CallResult {
        self.guarded(|| self.transfer(buffer, &[], words))
    }

    fn blocks_started(blocks: u32) -> u32 {
        let (columns, rows) = grid(blocks);
        columns * rows
    }

    fn run(&self, launches: &[Launch<'_, Self>]) -> CallResult {
        let record = |encoder: &mut wgpu::CommandEncoder| {
            let (mut pass, mut groups) =
                (encoder.begin_compute_pass(&Default::default()), HashMap::new());
            for launch @ Launch { program, buffers, arguments, blocks } in launches {
                let addresses: Vec<_> = buffers.iter().copied().map(std::ptr::from_ref).collect();
                let group = groups
                    .entry((Arc::as_ptr(program), addresses))
                    .or_insert_with(|| self.bind(launch));
                pass.set_pipeline(&program.pipeline);
                pass.set_bind_group(0, &*group, &[]);
                pass.set_immediates(0, bytemuck::cast_slice(arguments));
                if !self.drops_next_work() {
                    let (columns, rows) = grid(*blocks);
                    pass.dispatch_workgroups(columns, rows, 1);
                }
            }
        };
        self.guarded(|| self.submit(record))
    }
}
