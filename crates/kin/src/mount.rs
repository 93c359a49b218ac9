//! Joining several robots into one model.

use nalgebra::Isometry3;

use crate::{Error, Joint, Model};

impl Model {
    /// Adds `robot`, with its root fixed at `pose` in the frame of the link `parent`, by a joint called
    /// `name`. Its links and joints become `name/link` and `name/joint`. Its warnings are left behind.
    ///
    /// `parent` may be added later: [`Tree::new`](crate::Tree::new) checks the whole.
    pub fn mount(
        &mut self,
        name: &str,
        robot: &Self,
        parent: &str,
        pose: Isometry3<f64>,
    ) -> Result<(), Error> {
        let root = robot.root().ok_or_else(|| Error::Model { reason: "has no root link".into() })?;
        let prefix = |own: &mut String| *own = format!("{name}/{own}");
        let (mut links, mut joints) = (robot.links.clone(), robot.joints.clone());
        links.iter_mut().for_each(|link| prefix(&mut link.name));
        for joint in &mut joints {
            let source = joint.mimic.as_mut().map(|mimic| &mut mimic.joint);
            [&mut joint.name, &mut joint.parent, &mut joint.child].into_iter().chain(source).for_each(prefix);
        }
        self.joints.push(Joint::fixed(name, parent, &format!("{name}/{}", root.name), pose));
        self.joints.extend(joints);
        self.links.extend(links);
        Ok(())
    }
}
