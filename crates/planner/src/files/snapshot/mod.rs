//! A workcell as bytes, for another process or machine that has none of its files.
//!
//! It holds what the files said, and nothing that was derived from that: the robot is checked and covered
//! again when it is restored.

mod plain;

use std::collections::BTreeMap;
use std::sync::Arc;

use hyperframes::{Geometry, Held, Mesh, Object, Scene, Vec3};
use kin::{Tree, TreeOptions};

use super::inspect::Provenance;
use super::states::NamedStates;
use super::{LoadedRobot, Workcell, invalid, invalid_at};
use crate::{Cell, Failure, FrameLibrary, Limits, Member, Robot, RobotParts};
use plain::{Meshes, Plain, plain_structs};

/// The layout is that of one version.
const HEADER: &str = concat!("elbowroom cell ", env!("CARGO_PKG_VERSION"), "\n");

type MeshData = (Vec<[f64; 3]>, Vec<[u32; 3]>);

plain_structs! {
    struct Snapshot {
        provenance: Provenance,
        states: BTreeMap<String, Vec<BTreeMap<String, f64>>>,
        options: TreeOptions,
        limits: Limits,
        tool: Option<String>,
        members: Vec<Member>,
        has_friction: Vec<bool>,
        torque_reserve: f64,
        /// As they are now; `options` has them as the robot was prepared.
        locked: BTreeMap<String, f64>,
        held: Vec<Held>,
        /// Each with what may touch it.
        objects: Vec<(Object<Geometry>, Vec<String>)>,
        masses: BTreeMap<String, f64>,
    }
}

impl Workcell {
    /// The robot, the scene and every edit, with meshes, clouds and any frame library.
    /// Equal workcells give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (robot, now, scene) = (&self.prepared.robot, self.cell.robot(), self.cell.scene());
        let touch = (0..).map(|index| scene.touch(index).to_vec());
        let snapshot = Snapshot {
            provenance: self.prepared.provenance.clone(),
            states: self.prepared.states.0.clone(),
            options: robot.tree().options(),
            limits: robot.limits.clone(),
            tool: robot.tool().map(String::from),
            members: robot.members().into(),
            has_friction: robot.has_friction.clone(),
            torque_reserve: robot.torque_reserve,
            locked: now.tree().options().locked,
            held: now.held().cloned().collect(),
            objects: scene.objects().iter().cloned().zip(touch).collect(),
            masses: self.cell.masses.clone().into_iter().collect(),
        };
        let mut meshes = Meshes::default();
        let data = snapshot.to_data(&mut meshes);
        let flatten = |mesh: &Arc<Mesh>| {
            (mesh.vertices().iter().map(|&Vec3 { x, y, z }| [x, y, z]).collect(), mesh.triangles().to_vec())
        };
        let meshes: Vec<MeshData> = meshes.list.iter().map(flatten).collect();
        let frames = self.cell.frames().map(|library| library.to_bytes());
        postcard::to_extend(&(meshes, data, frames), HEADER.as_bytes().to_vec())
            .expect("every list knows its length")
    }

    /// The reverse of [`to_bytes`](Self::to_bytes), for bytes of the same version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Failure> {
        let body = bytes.strip_prefix(HEADER.as_bytes()).ok_or_else(|| {
            invalid(concat!("these bytes are not a cell that version ", env!("CARGO_PKG_VERSION"), " saved"))
        })?;
        Self::restore(body).map_err(invalid_at("the saved cell is damaged"))
    }

    fn restore(body: &[u8]) -> Result<Self, Failure> {
        let (meshes, data, frames): (Vec<MeshData>, _, Option<&[u8]>) =
            postcard::from_bytes(body).map_err(invalid)?;
        let restore = |(vertices, triangles): MeshData| {
            let vertices = vertices.into_iter().map(|[x, y, z]| Vec3::new(x, y, z)).collect();
            Mesh::new(vertices, triangles).map(Arc::new).map_err(invalid)
        };
        let meshes: Vec<_> = meshes.into_iter().map(restore).collect::<Result<_, _>>()?;
        let snapshot = Snapshot::restore(data, &meshes).ok_or_else(|| invalid("a value is out of range"))?;
        let robot = Arc::new(snapshot.robot()?);
        let Snapshot { provenance, states, options, locked, held, objects, masses, .. } = snapshot;

        let mut cell = Cell::new(robot.clone(), Scene::new());
        if locked != options.locked {
            cell.set_locked(&locked)?;
        }
        held.into_iter().try_for_each(|held| cell.hold(held))?;
        for (object, touch) in objects {
            let name = object.name.clone();
            cell.add_object(object)?;
            cell.set_touch(&name, touch)?;
        }
        masses.iter().try_for_each(|(name, &mass)| cell.set_mass(name, mass))?;
        let prepared = LoadedRobot { robot, warnings: Vec::new(), states: NamedStates(states), provenance };
        let mut workcell = Self::new(Arc::new(prepared), cell);
        workcell.set_frames(frames.map(FrameLibrary::from_bytes).transpose()?.map(Arc::new))?;
        Ok(workcell)
    }
}

impl Snapshot {
    fn robot(&self) -> Result<Robot, Failure> {
        let Provenance { model, links, ignored, margins, .. } = &self.provenance;
        let tree = Tree::new(model, &self.options).map_err(invalid)?;
        let fits = |member: &Member| {
            member.joints.end <= tree.dof()
                && member.joints.end.checked_sub(member.joints.start) == Some(member.joint_names.len())
        };
        let agree = self.has_friction.len() == tree.dof() && self.members.len() == margins.len();
        let Some(first) = margins.first().filter(|_| agree && self.members.iter().all(fits)) else {
            return Err(invalid("its robots do not match its joints"));
        };
        let parts = RobotParts {
            tree,
            links: links.clone(),
            ignored_pairs: ignored.iter().map(|(one, other, _)| (one.clone(), other.clone())).collect(),
            limits: self.limits.clone(),
            tool: self.tool.clone(),
            margin: first.scene,
            self_margin: first.own,
        };
        let mut robot =
            Robot::of_members(parts, self.members.iter().cloned().zip(margins.clone()).collect())?;
        (robot.has_friction, robot.torque_reserve) = (self.has_friction.clone(), self.torque_reserve);
        robot.check_movable().map(|()| robot)
    }
}
