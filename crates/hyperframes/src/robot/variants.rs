//! Models that differ a little from another, and share its covers.

use std::sync::Arc;

use kin::{Frame, Tree};

use super::cover::Cover;
use super::{Basis, CoveredLink, Held, LinkMargins, RobotModel, frame_of};
use crate::error::{Error, check_margin, check_solid};

impl RobotModel {
    /// The same links and held objects on a tree with the same planned joints, such as one with other
    /// locked values or payloads. Nothing is covered again.
    pub fn with_tree(&self, tree: Tree) -> Result<Self, Error> {
        let [new, old] = [&tree, &self.tree].map(|tree| tree.joints().iter().map(|joint| &joint.name));
        if !new.eq(old) {
            return Err(Error::OtherJoints);
        }
        let links = self.links_on(&tree)?;
        self.variant(tree, links)
    }

    /// The same links and held objects on a tree with other planned joints, such as a gripper's. Only
    /// links of neighbouring bodies may be newly left out for always touching.
    pub fn with_other_joints(&self, tree: Tree) -> Result<Self, Error> {
        let links = self.links_on(&tree)?;
        let ranges = tree.joints().iter().map(|joint| joint.limits.range()).collect();
        let basis = Basis { ranges, ..Basis::clone(&self.basis) };
        let mut robot = Self::assemble(tree, links, Arc::new(basis), self.excess, &self.bodies)?;
        robot.always_touching.clone_from(&self.always_touching);
        robot.pair_up(Self::are_neighbours);
        Ok(robot)
    }

    fn links_on(&self, tree: &Tree) -> Result<Vec<CoveredLink>, Error> {
        let place = |link: &CoveredLink| {
            let frame = link
                .held
                .as_ref()
                .map_or_else(|| frame_of(tree, &link.name), |held| held_frame(tree, held))?;
            Ok(CoveredLink { frame, ..link.clone() })
        };
        self.links.iter().map(place).collect()
    }

    /// The same robot with an object as one more link. It keeps its margin from the scene, and is checked
    /// against the links of every other body, even a neighbouring one, except those that it may touch.
    ///
    /// A primitive is covered in closed form, which is quick; a mesh takes as long as a link does. Its
    /// mass is not known here: give that to [`Self::with_tree`] as a payload.
    pub fn holding(&self, held: Held) -> Result<Self, Error> {
        check_solid(&held.name, &held.shape, &held.pose)?;
        check_margin(&held.name, held.margin.unwrap_or(0.0))?;
        let frame = held_frame(&self.tree, &held)?;
        let robot = self.robot_carrying(&held.link, frame.body);
        let margins =
            self.basis.margins.get(robot).ok_or_else(|| Error::UnknownRobot(held.name.clone(), robot))?;
        let link = CoveredLink {
            name: held.name.clone(),
            cover: Arc::new(Cover::quick(&held.shape, self.excess)),
            margins: LinkMargins::new(robot, *margins, held.margin),
            held: Some(held),
            frame,
            solids: 0..0,
            groups: 0..0,
        };
        self.variant(self.tree.clone(), self.links.iter().cloned().chain([link]).collect())
    }

    /// The same robot without one of the objects that it holds.
    pub fn releasing(&self, name: &str) -> Result<Self, Error> {
        let index = self.link_index(name).filter(|&link| self.links[link].held.is_some());
        let mut links = self.links.clone();
        links.remove(index.ok_or_else(|| Error::NotHeld(name.into()))?);
        self.variant(self.tree.clone(), links)
    }

    /// The robot of a link. A frame that is not among the links takes that of the last one on its body,
    /// or on the nearest body towards the root that has one.
    fn robot_carrying(&self, name: &str, body: usize) -> usize {
        let last_on =
            |body: usize| self.links.iter().rposition(|link| link.frame.body == body && link.held.is_none());
        let link = self.link_index(name).or_else(|| lineage(&self.tree, body).chain([0]).find_map(last_on));
        link.map_or(0, |link| self.links[link].robot())
    }

    /// `links` have the indices that they have here, apart from the held objects.
    fn variant(&self, tree: Tree, links: Vec<CoveredLink>) -> Result<Self, Error> {
        let has_moved = |(index, link): (usize, &CoveredLink)| {
            let differs = |body| tree.bodies().get(body) != self.tree.bodies().get(body);
            link.held.is_none()
                && (link.frame != self.links[index].frame || lineage(&tree, link.frame.body).any(differs))
        };
        let moved: Vec<_> = links.iter().enumerate().map(has_moved).collect();
        let mut robot = Self::assemble(tree, links, self.basis.clone(), self.excess, &self.bodies)?;
        let still = |pairs: &[(usize, usize)]| {
            pairs.iter().copied().filter(|&(a, b)| !moved[a] && !moved[b]).collect()
        };
        (robot.always_touching, robot.always_apart) =
            (still(&self.always_touching), still(&self.always_apart));
        robot.pair_up(|_, a, b| moved[a] || moved[b]);
        Ok(robot)
    }
}

fn held_frame(tree: &Tree, held: &Held) -> Result<Frame, Error> {
    frame_of(tree, &held.link).map(|frame| Frame { pose: frame.pose.compose(&held.pose), ..frame })
}

/// A body and those that carry it, without the world.
fn lineage(tree: &Tree, body: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(body), |&body| Some(tree.bodies()[body].parent)).take_while(|&body| body > 0)
}
