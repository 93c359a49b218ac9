//! Why a device could not be opened, or could not finish.

/// A failure of the device, its driver or a shader.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// With what each graphics API said.
    #[error("no GPU adapter was found; a Vulkan, Metal or DirectX 12 driver is needed ({0})")]
    NoAdapter(String),
    /// The adapter would not give a device.
    #[error("the GPU `{adapter}` could not be opened: {reason}")]
    Unavailable {
        /// Its name.
        adapter: String,
        /// The driver's.
        reason: String,
    },
    /// A shader is not valid, or the device cannot run it.
    #[error("a GPU kernel could not be compiled: {0}")]
    Shader(String),
    /// A single item cannot be split.
    #[error("one item needs a GPU buffer of {needed} bytes, and the limit is {limit}")]
    TooLarge {
        /// In bytes.
        needed: u64,
        /// In bytes.
        limit: u64,
    },
    /// The device was reset, removed or closed, or ran out of memory. It does no more work.
    #[error("the GPU was lost: {0}")]
    Lost(String),
}
