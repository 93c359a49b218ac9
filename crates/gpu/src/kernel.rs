//! A compiled shader, and the bindings that all shaders share.

use std::collections::HashMap;

use wgpu::naga;

use crate::{Device, Error};

const BINDINGS: &str = include_str!("bindings.wgsl");
/// Whether each binding, in order, is only read.
const IS_READ_ONLY: [bool; 4] = [true, true, false, false];

/// One dispatch of an entry point, over all rows. Each sees all that those before it wrote.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// The entry point's name.
    pub entry: &'static str,
    /// Workgroups for each row. A workgroup's id has its row in `x`, and which of these it is in `y`.
    pub width: u32,
}

/// A shader, ready to run.
#[derive(Debug)]
pub struct Kernel {
    pub(crate) layout: wgpu::BindGroupLayout,
    /// Each with its width.
    pub(crate) passes: Vec<(wgpu::ComputePipeline, u32)>,
    /// For each row.
    pub(crate) state_bytes: u64,
    pub(crate) output_bytes: u64,
}

impl Device {
    /// Compiles WGSL that defines the types `State` and `Output`, and uses these bindings:
    ///
    /// ```wgsl
    #[doc = include_str!("bindings.wgsl")]
    /// ```
    ///
    /// A long computation should be many short passes. A driver resets a GPU that is busy with one for
    /// seconds, and lavapipe ends all loops of a thread once they have made 65,535 turns together.
    pub fn compile(&self, source: &str, passes: &[Pass]) -> Result<Kernel, Error> {
        let source = format!("{source}\n{BINDINGS}");
        let [state_bytes, output_bytes] = row_sizes(&source).map_err(Error::Shader)?;
        let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal]
            .map(|filter| self.device.push_error_scope(filter));
        let entry = |(binding, read_only)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only },
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        };
        let entries: Vec<_> = (0..).zip(IS_READ_ONLY).map(entry).collect();
        let layout = self
            .device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let pipeline_layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let mut pipelines = HashMap::new();
        let pipeline = |&Pass { entry, width }| {
            let descriptor = wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: Some(&pipeline_layout),
                module: &module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            };
            let create = || self.device.create_compute_pipeline(&descriptor);
            (pipelines.entry(entry).or_insert_with(create).clone(), width)
        };
        let passes = passes.iter().map(pipeline).collect();
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        match self.unless_lost(Ok(errors.last()))? {
            Some(error) => Err(Error::Shader(error.to_string())),
            None => Ok(Kernel { layout, passes, state_bytes, output_bytes }),
        }
    }
}

/// The bytes of a row's state and of its output, as the shader lays them out.
fn row_sizes(source: &str) -> Result<[u64; 2], String> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let stride = |name: &str| {
        let mut variables = module.global_variables.iter().map(|(_, variable)| variable);
        let variable = variables.find(|variable| variable.name.as_deref() == Some(name));
        match variable.map(|variable| &module.types[variable.ty].inner) {
            Some(&naga::TypeInner::Array { stride, .. }) => stride.into(),
            _ => unreachable!("the bindings declare both arrays"),
        }
    };
    Ok(["states", "outputs"].map(stride))
}
