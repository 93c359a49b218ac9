//! Opening a GPU, and noticing that it is gone.

use std::sync::{Arc, OnceLock};

use crate::Error;

/// No buffer is larger. Two parts of a batch are in flight at most, each with fewer than six such buffers,
/// its staging included, so a stream stays under 3 GiB.
const MOST_BUFFER_BYTES: u64 = 256 << 20;

/// A GPU, through Vulkan, Metal or DirectX 12.
#[derive(Debug)]
pub struct Device {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) buffer_limit: u64,
    adapter: wgpu::AdapterInfo,
    /// The first thing that went wrong.
    fault: Arc<OnceLock<String>>,
}

impl Device {
    /// Opens the most powerful adapter. A driver that emulates a GPU counts, if there is no other.
    pub fn open() -> Result<Self, Error> {
        let mut settings = wgpu::InstanceDescriptor::new_without_display_handle();
        settings.flags = wgpu::InstanceFlags::empty();
        let wanted = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(wgpu::Instance::new(settings.with_env()).request_adapter(&wanted))
            .map_err(|error| Error::NoAdapter(error.to_string()))?;
        let limits = adapter.limits();
        let buffer_limit =
            MOST_BUFFER_BYTES.min(limits.max_buffer_size).min(limits.max_storage_buffer_binding_size);
        let wanted = wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).map_err(|error| {
            Error::Unavailable { adapter: adapter.get_info().name, reason: error.to_string() }
        })?;
        let fault = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (fault.clone(), fault.clone());
        device.set_device_lost_callback(move |reason, message| {
            on_loss.get_or_init(|| if message.is_empty() { format!("{reason:?}") } else { message });
        });
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            on_error.get_or_init(|| error.to_string());
        }));
        Ok(Self { device, queue, buffer_limit, adapter: adapter.get_info(), fault })
    }

    /// Keeps every buffer within `bytes`, by splitting batches sooner.
    pub fn with_buffer_limit(self, bytes: u64) -> Self {
        Self { buffer_limit: self.buffer_limit.min(bytes), ..self }
    }

    /// The adapter's name.
    pub fn name(&self) -> &str {
        &self.adapter.name
    }

    /// Whether a driver plays the GPU on the CPU, as Mesa's lavapipe does.
    pub fn is_emulated(&self) -> bool {
        self.adapter.device_type == wgpu::DeviceType::Cpu
    }

    /// Gives up the device. Work on it, from any thread, then ends with [`Error::Lost`].
    pub fn close(&self) {
        self.device.destroy();
    }

    /// An outcome, unless the device has failed. Its own account of that comes first.
    pub(crate) fn unless_lost<T>(&self, outcome: Result<T, String>) -> Result<T, Error> {
        self.fault.get().cloned().map_or(outcome, Err).map_err(Error::Lost)
    }
}
