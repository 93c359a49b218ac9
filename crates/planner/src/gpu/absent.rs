//! The back end of a build without the `gpu` feature, which can never be opened.

use super::Batch;
use crate::{Cell, GpuError, IkRequest, IkSolutions, Plan, Request};

#[derive(Debug)]
pub(crate) enum Backend {}

impl Backend {
    pub(super) fn open() -> Result<Self, GpuError> {
        Err(GpuError::NotBuilt)
    }

    pub(super) fn name(&self) -> &str {
        match *self {}
    }

    pub(super) fn is_emulated(&self) -> bool {
        match *self {}
    }

    pub(super) fn peak_bytes(&self) -> Option<u64> {
        match *self {}
    }

    pub(super) fn ik(&self, _: &[(&Cell, &IkRequest)]) -> Batch<IkSolutions> {
        match *self {}
    }

    pub(super) fn plan(&self, _: &[(&Cell, &Request)]) -> Batch<Plan> {
        match *self {}
    }
}
