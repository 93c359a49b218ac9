//! What the search found for a body, kept in a folder for later processes.
//!
//! Only the search is saved. The proof is made again from what is read, so no file can make a cover unsafe.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::{PoisonError, RwLock};

use super::Site;
use super::body::Body;
use crate::{Point, Sphere};

/// A body's file is one of this many, which bounds the folder. Each has some kilobytes.
const FILES: u64 = 1 << 14;
/// Several times what the most spheres take.
const MOST_BYTES: u64 = 1 << 18;
/// No body spans more tolerances than this.
const LARGEST_VALUE: f64 = 1e6;
/// What another search would have found is not used, so a cover is the same with the folder as without.
const SEARCH: [&str; 13] = [
    include_str!("../bounds.rs"),
    include_str!("../mesh/interior.rs"),
    include_str!("balls.rs"),
    include_str!("body.rs"),
    include_str!("fence.rs"),
    include_str!("fit.rs"),
    include_str!("grid.rs"),
    include_str!("mod.rs"),
    include_str!("power.rs"),
    include_str!("propose.rs"),
    include_str!("samples.rs"),
    include_str!("search.rs"),
    include_str!("triangle.rs"),
];

static FOLDER: RwLock<Option<PathBuf>> = RwLock::new(None);

/// Has [`cover`](crate::cover) keep its searches in a folder from now on, or nowhere, which is the default.
/// Covers are then the same, and much quicker the second time. A folder that cannot be used is passed over.
pub fn keep_covers_in(folder: Option<PathBuf>) {
    *FOLDER.write().unwrap_or_else(PoisonError::into_inner) = folder;
}

/// The place of one body's sites.
pub(super) struct Kept {
    file: PathBuf,
    key: u64,
}

impl Kept {
    pub fn of(body: &Body) -> Option<Self> {
        let (folder, mut hasher) = (FOLDER.read().ok()?.clone()?, DefaultHasher::new());
        (env!("CARGO_PKG_VERSION"), SEARCH, lanes::instruction_set().name(), body.faces.len())
            .hash(&mut hasher);
        let corners = body.faces.iter().chain(body.round.iter().map(|solid| &solid.corners)).flatten();
        let values = corners.flat_map(|at| at.to_array()).chain(body.round.iter().map(|solid| solid.radius));
        values.for_each(|value| hasher.write_u64(value.to_bits()));
        let key = hasher.finish();
        Some(Self { file: folder.join(format!("{:04x}.cover", key % FILES)), key })
    }

    /// It differs for another body's file, and for one that is damaged or half written.
    fn seal(&self, bytes: &[u8]) -> [u8; 8] {
        let mut hasher = DefaultHasher::new();
        (self.key, bytes).hash(&mut hasher);
        hasher.finish().to_le_bytes()
    }

    pub fn read(&self) -> Option<Vec<Site>> {
        fs::metadata(&self.file).ok().filter(|found| found.is_file() && found.len() <= MOST_BYTES)?;
        let file = fs::read(&self.file).ok()?;
        let (_, bytes) = file.split_first_chunk().filter(|&(seal, bytes)| *seal == self.seal(bytes))?;
        let values: Vec<_> = bytes.as_chunks().0.iter().map(|&value| f64::from_le_bytes(value)).collect();
        let site = |&[x, y, z, radius, a, b, c]: &[f64; 7]| Site {
            sphere: Sphere { centre: Point::new(x, y, z), radius },
            centre: Point::new(a, b, c),
        };
        let is_usable = values.iter().all(|value| value.abs() < LARGEST_VALUE);
        is_usable.then(|| values.as_chunks().0.iter().map(site).collect())
    }

    pub fn write(&self, sites: &[Site]) {
        let values = |Site { sphere, centre }: &Site| {
            sphere.centre.to_array().into_iter().chain([sphere.radius]).chain(centre.to_array())
        };
        let bytes: Vec<_> = sites.iter().flat_map(values).flat_map(f64::to_le_bytes).collect();
        _ = self.file.parent().map(fs::create_dir_all);
        // A link or a pipe of that name is replaced, and not written through.
        _ = fs::remove_file(&self.file);
        _ = fs::write(&self.file, [&self.seal(&bytes)[..], &bytes].concat());
    }
}

#[cfg(test)]
#[test]
fn a_change_to_any_file_of_the_search_changes_the_key() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/cover")).unwrap() {
        let path = entry.unwrap().path();
        let is_apart = ["capsule.rs", "kept.rs"].iter().any(|name| path.ends_with(name));
        assert!(is_apart || SEARCH.contains(&&*fs::read_to_string(&path).unwrap()), "{}", path.display());
    }
}
