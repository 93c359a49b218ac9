//! Building a library.

use super::graph::Graph;
use super::lessons::Pupil;
use super::workshop::{Stream, Workshop};
use super::{Examples, Fingerprint, FrameError, FrameLibrary, FrameOptions, Limb, Site};

/// For each this many lessons, the graph begins with one random node.
const LESSONS_PER_SEED: usize = 6;
/// One in this many of the likely ends is kept from the lessons, to test the graph with.
const HELD_OUT: usize = 16;
/// The share of a build's time that its lessons take, for the progress bar.
const LESSONS_SHARE: f32 = 0.85;

impl FrameLibrary {
    /// Builds a library on rayon's threads, whose number does not change it. `progress` is told the share
    /// of the work that is done.
    pub fn build(
        site: Site,
        examples: &Examples,
        options: &FrameOptions,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Self, FrameError> {
        let _span = tracing::info_span!("build frames").entered();
        site.check(examples, options)?;
        let all = site.robot.limbs();
        let limb = |(index, joints): (usize, &Vec<usize>)| {
            let progress = |share: f32| progress((index as f32 + share) / all.len() as f32);
            let limb = Workshop::new(site, options, index, joints)
                .build(examples, |share| progress(LESSONS_SHARE * share));
            progress(1.0);
            limb
        };
        let limbs: Vec<Limb> = all.iter().enumerate().map(limb).collect();
        if limbs.iter().all(|limb| limb.nodes().len() == 0) {
            return Err(FrameError::NoRoom);
        }
        Ok(Self { fingerprint: Fingerprint::of(site), options: options.clone(), limbs })
    }
}

impl Workshop<'_> {
    fn build(&self, examples: &Examples, progress: impl Fn(f32)) -> Limb {
        let (random, count) = (&mut self.random(Stream::Syllabus, 0), self.options.lessons);
        let (mut lessons, mut ends) = self.sort_out(examples, random);
        let held_out = ends.split_off(ends.len() - ends.len() / HELD_OUT);
        lessons.truncate(count);
        ends.extend(self.random_states(count.saturating_sub(ends.len()), random));
        let anchors: Vec<_> = lessons.iter().flat_map(|lesson| lesson.ends.clone()).collect();
        lessons.extend(self.lessons_for(&ends, &ends, &anchors, random).take(count - lessons.len()));
        let mut pupil = Pupil::new(self, Graph { anchors, ..Graph::default() });
        for state in self.random_states(count.div_ceil(LESSONS_PER_SEED), random) {
            pupil.node(&state);
        }
        let graph = pupil.learn(&lessons, 0, progress);
        let origins: Vec<_> = graph.states.chunks_exact(self.joints.len()).collect();
        let frames = self.frames_around(&origins, self.options.frames);
        self.finish(graph, frames, held_out)
    }
}
