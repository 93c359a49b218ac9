//! The library's file: a header with the format version and a checksum, and then the body in postcard's encoding.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use super::{Fingerprint, Frame, FrameError, FrameLibrary, FrameOptions, Limb, StoredLimb};
use crate::RobotModel;

/// The version of the file that this release writes. A change to any stored type needs a new one.
pub const FORMAT_VERSION: u32 = 1;
const MAGIC: &[u8; 8] = b"ERFRAMES";
/// The magic, and then the version, the body's length and its CRC-32 as little-endian `u32`s.
const HEADER_BYTES: usize = 20;
pub(super) const MOST_BYTES: u64 = 1 << 30;
const MOST_NODES: usize = 1 << 22;

impl FrameLibrary {
    /// Refuses a robot with other planned joints or other links. What it holds, its margins, its limits, its
    /// base and its locked joints may differ.
    pub fn check_robot(&self, robot: &RobotModel) -> Result<(), FrameError> {
        self.fingerprint.check_robot(robot)?;
        if !self.limbs.iter().map(Limb::joints).eq(robot.limbs().iter().map(Vec::as_slice)) {
            return Err(FrameError::OtherRobot("its joints form other limbs".into()));
        }
        Ok(())
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let limbs: Vec<_> = self.limbs.iter().map(|limb| &limb.stored).collect();
        let body = postcard::to_stdvec(&(&self.fingerprint, &self.options, limbs))
            .expect("every stored sequence knows its length");
        let header = [FORMAT_VERSION, body.len() as u32, crc32fast::hash(&body)].map(u32::to_le_bytes);
        [MAGIC, header.as_flattened(), &body].concat()
    }

    /// Reads what [`Self::to_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FrameError> {
        if !bytes.starts_with(MAGIC) {
            return Err(FrameError::NotALibrary);
        }
        let damaged = FrameError::Damaged;
        let (header, body) = bytes
            .split_at_checked(HEADER_BYTES)
            .ok_or_else(|| damaged("it ends within its header".into()))?;
        let word = |index: usize| u32::from_le_bytes(header[MAGIC.len()..].as_chunks().0[index]);
        if word(0) != FORMAT_VERSION {
            return Err(FrameError::Version(word(0)));
        }
        if word(1) as usize != body.len() {
            return Err(damaged(format!(
                "{} bytes follow its header, which declares {}",
                body.len(),
                word(1)
            )));
        }
        if word(2) != crc32fast::hash(body) {
            return Err(damaged("its checksum does not match".into()));
        }
        let (fingerprint, options, limbs): (Fingerprint, FrameOptions, Vec<StoredLimb>) =
            postcard::from_bytes(body).map_err(|error| damaged(error.to_string()))?;
        let dof = fingerprint.joint_names().count();
        options.check(dof).map_err(|error| damaged(error.to_string()))?;
        let mut joints: Vec<_> = limbs.iter().flat_map(|limb| limb.joints.clone()).collect();
        joints.sort_unstable();
        if dof == 0 || !joints.into_iter().eq(0..dof) {
            return Err(damaged("its limbs do not have each joint once".into()));
        }
        limbs
            .iter()
            .try_for_each(StoredLimb::check)
            .map_err(|what| damaged(format!("{what} is not valid")))?;
        let limbs = limbs.into_iter().map(|limb| Limb::new(limb, options.hyperplanes)).collect();
        Ok(Self { fingerprint, options, limbs })
    }

    /// Writes its file atomically: a reader finds the earlier file or this one, never a part.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FrameError> {
        let (path, bytes) = (path.as_ref(), self.to_bytes());
        if bytes.len() as u64 > MOST_BYTES {
            return Err(FrameError::TooLarge(bytes.len() as u64));
        }
        // A link is written through, and a device or a folder is never replaced.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        if path.exists() && !path.is_file() {
            return Err(io::Error::other("it is not a regular file").into());
        }
        let folder = path.parent().unwrap_or(&path);
        let mut file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        file.write_all(&bytes)?;
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(|error| error.error.into())
    }

    /// Reads a file that [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FrameError> {
        let _span = tracing::info_span!("load frames").entered();
        let (metadata, mut head) = (fs::metadata(&path)?, Vec::new());
        // Another kind of file, such as a large scan, is refused by its first bytes.
        if metadata.is_file() {
            File::open(&path)?.take(MAGIC.len() as u64).read_to_end(&mut head)?;
        }
        match metadata.len() {
            _ if head != MAGIC => Err(FrameError::NotALibrary),
            length if length > MOST_BYTES => Err(FrameError::TooLarge(length)),
            _ => Self::from_bytes(&fs::read(path)?),
        }
    }
}

impl StoredLimb {
    /// Names the first thing that a query could not work with.
    fn check(&self) -> Result<(), &'static str> {
        let (dimension, graph) = (self.joints.len(), &self.graph);
        let is_bounded = |values: &[f32]| values.iter().all(|value| value.abs() <= 2e4);
        let is_state = |values: &Vec<f32>| values.len() == dimension && is_bounded(values);
        let is_frame = |frame: &Frame| {
            [&frame.centre, &frame.normal].into_iter().all(is_state)
                && frame.joint_box.iter().all(|corner| corner.len() == dimension)
                && frame.axes.len() == dimension * (dimension - 1)
                && is_bounded(&[frame.radius, frame.residual])
        };
        let require = |holds: bool, what| if holds { Ok(()) } else { Err(what) };
        require(dimension > 0 && self.levers.len() == dimension, "a limb")?;
        require(self.levers.iter().all(|lever| (1e-6..=1e6).contains(lever)), "a lever")?;
        let nodes = graph.states.len() / dimension;
        require(nodes <= MOST_NODES && graph.states.len() == nodes * dimension, "the count of nodes")?;
        require(is_bounded(&graph.states) && graph.anchors.iter().all(is_state), "a node")?;
        require(
            graph.edges.iter().flat_map(|edge| edge.nodes).all(|node| (node as usize) < nodes),
            "an edge",
        )?;
        require(self.held_out.iter().all(is_state), "an end to test with")?;
        require(self.frames.iter().all(is_frame), "a frame")?;
        let regions = &self.acceptance.limit_regions;
        require(regions.iter().all(|region| self.joints.contains(&region.joint)), "the acceptance report")
    }
}
