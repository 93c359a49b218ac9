//! Reading URDF 1.0 to 1.2. Extensions are skipped unread, as are visual elements by default.

use std::path::Path;

use nalgebra::{Isometry3, Matrix3, Quaternion, UnitQuaternion, Vector3};

use crate::model::stricter;
use crate::topology::{Topology, direction};
use crate::xml::{self, Element};
use crate::{Collision, Error, Geometry, Inertial, Joint, JointKind, Limits, Link, Mimic, Model};

/// A revolute limit beyond four turns is more likely in degrees than in radians.
const PLAUSIBLE_ANGLE: f64 = 4.0 * std::f64::consts::TAU;
/// How far from 1 the norm of a rounded quaternion may be.
const QUATERNION_SLACK: f64 = 0.01;

impl Model {
    /// Reads a URDF file.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        UrdfOptions::default().read(path)
    }

    /// Reads the text of a URDF.
    pub fn from_urdf(text: &str) -> Result<Self, Error> {
        UrdfOptions::default().parse(text)
    }
}

/// How a URDF is read.
#[derive(Clone, Copy, Debug, Default)]
pub struct UrdfOptions {
    /// Whether a link without `<collision>` elements takes its `<visual>` ones as its solids.
    pub visual_geometry: bool,
}

impl UrdfOptions {
    /// Reads a URDF file.
    pub fn read(self, path: impl AsRef<Path>) -> Result<Model, Error> {
        xml::load(path.as_ref(), |text| self.parse(text))
    }

    /// Reads the text of a URDF.
    pub fn parse(self, text: &str) -> Result<Model, Error> {
        xml::with_robot(text, |robot| {
            let ends_default_to_zero = match robot.text("version")?.unwrap_or("1.0") {
                "1.0" | "1.1" => true,
                "1.2" => false,
                other => return Err(robot.error(format_args!("version {other} is not 1.0, 1.1 or 1.2"))),
            };
            let mut reader =
                Reader { options: self, ends_default_to_zero, only_visual: Vec::new(), warnings: Vec::new() };
            let mut model = Model {
                name: robot.text("name")?.unwrap_or_default().into(),
                links: robot.children("link").map(|link| reader.link(link)).collect::<Result<_, _>>()?,
                joints: robot.children("joint").map(|joint| reader.joint(joint)).collect::<Result<_, _>>()?,
                warnings: reader.warnings,
            };
            if !reader.only_visual.is_empty() {
                model.warnings.push(format!(
                    "these links have only visual geometry, which is not checked unless `visual_geometry` is set: `{}`",
                    reader.only_visual.join("`, `")
                ));
            }
            Topology::new(&model).map_err(|error| locate(robot, &error))?;
            Ok(model)
        })
    }
}

/// Gives a fault of the model the line of the link or joint that it names.
fn locate(robot: Element, error: &Error) -> Error {
    let find = |tag, name: &str| {
        robot.children(tag).filter(|element| element.text("name").is_ok_and(|text| text == Some(name))).last()
    };
    let element = match error {
        Error::Link { name, .. } => find("link", name),
        Error::Joint { name, .. } => find("joint", name),
        _ => None,
    };
    element.unwrap_or(robot).at_line(error.to_string())
}

struct Reader {
    options: UrdfOptions,
    /// The links that can be seen, but are given no solids.
    only_visual: Vec<String>,
    ends_default_to_zero: bool,
    warnings: Vec<String>,
}

impl Reader {
    fn link(&mut self, link: Element) -> Result<Link, Error> {
        link.refuse_macros()?;
        let name = link.required_text("name")?;
        let has = |tag| link.children(tag).next().is_some();
        let is_only_visual = has("visual") && !has("collision");
        let solids = if is_only_visual && self.options.visual_geometry { "visual" } else { "collision" };
        self.only_visual.extend((is_only_visual && !self.options.visual_geometry).then(|| name.into()));
        Ok(Link {
            name: name.into(),
            inertial: link.child("inertial")?.map(|inertial| self.inertial(inertial)).transpose()?,
            collisions: link.children(solids).map(|solid| self.collision(solid)).collect::<Result<_, _>>()?,
        })
    }

    fn inertial(&mut self, element: Element) -> Result<Inertial, Error> {
        let origin = origin(element)?;
        let inertia = element.required_child("inertia")?;
        let mut tensor = Matrix3::zeros();
        let entries =
            [("ixx", 0, 0), ("ixy", 0, 1), ("ixz", 0, 2), ("iyy", 1, 1), ("iyz", 1, 2), ("izz", 2, 2)];
        for (key, row, column) in entries {
            tensor[(row, column)] = inertia.required_number(key)?;
            tensor[(column, row)] = tensor[(row, column)];
        }
        let rotation = origin.rotation.to_rotation_matrix();
        let inertial = Inertial {
            mass: element.required_child("mass")?.required_number("value")?,
            centre: origin.translation.vector,
            tensor: rotation * tensor * rotation.transpose(),
        };
        if let Some(rule) = inertial.broken_rule() {
            self.warnings.push(inertia.remark(format_args!("no real body has this inertia: {rule}")));
        }
        Ok(inertial)
    }

    fn collision(&mut self, element: Element) -> Result<Collision, Error> {
        let origin = origin(element)?;
        let geometry = element.required_child("geometry")?;
        geometry.refuse_macros()?;
        let [shape] = geometry.elements().collect::<Vec<_>>()[..] else {
            return Err(geometry.error("must hold exactly one shape"));
        };
        let (radius, length) = (|| shape.required_number("radius"), || shape.required_number("length"));
        let geometry = match shape.tag() {
            "box" => Geometry::Box { size: shape.required("size", shape.numbers("size")?)?.into() },
            "sphere" => Geometry::Sphere { radius: radius()? },
            "cylinder" => Geometry::Cylinder { radius: radius()?, length: length()? },
            "capsule" => Geometry::Capsule { radius: radius()?, length: length()? },
            "mesh" => {
                Geometry::Mesh { uri: shape.required_text("filename")?.into(), scale: self.scale(shape)? }
            }
            _ => return Err(shape.error("is not a box, sphere, cylinder, capsule or mesh")),
        };
        Ok(Collision { origin, geometry })
    }

    fn scale(&mut self, mesh: Element) -> Result<Vector3<f64>, Error> {
        if let Some(&[uniform]) = mesh.list("scale")?.as_deref() {
            self.warnings.push(mesh.remark("`scale` is one number, taken for all three axes"));
            return Ok(Vector3::repeat(uniform));
        }
        Ok(mesh.numbers("scale")?.unwrap_or([1.0; 3]).into())
    }

    fn joint(&mut self, element: Element) -> Result<Joint, Error> {
        let origin = origin(element)?;
        let link = |role| element.required_child(role)?.required_text("link");
        let mut joint = Joint::fixed(element.required_text("name")?, link("parent")?, link("child")?, origin);
        joint.kind = match element.required_text("type")? {
            "revolute" => JointKind::Revolute,
            "continuous" => JointKind::Continuous,
            "prismatic" => JointKind::Prismatic,
            "fixed" => JointKind::Fixed,
            "floating" => JointKind::Floating,
            "planar" => JointKind::Planar,
            other => return Err(element.error(format_args!("`{other}` is not a type of joint"))),
        };
        if joint.kind.has_axis() {
            self.motion(element, &mut joint)?;
        } else if joint.kind != JointKind::Fixed {
            self.warnings.push(element.remark("has several freedoms, and is held at its origin"));
        }
        Ok(joint)
    }

    /// Reads what only matters to a joint that moves.
    fn motion(&mut self, element: Element, joint: &mut Joint) -> Result<(), Error> {
        let axis = element.child("axis")?.map(|axis| axis.numbers("xyz")).transpose()?.flatten();
        let axis = axis.map_or(Vector3::x(), Vector3::from);
        joint.axis = direction(axis).unwrap_or(axis);
        if let Some(limit) = element.child("limit")? {
            joint.limits = rate_limits(limit)?;
            if joint.kind != JointKind::Continuous {
                (joint.limits.lower, joint.limits.upper) = self.ends(limit, joint.kind)?;
            }
        }
        if joint.kind != JointKind::Continuous {
            if joint.limits.lower.is_none() || joint.limits.upper.is_none() {
                self.warnings.push(element.remark("lacks a `lower` or an `upper` limit"));
            }
            if let Some(safety) = element.child("safety_controller")? {
                joint.soft_lower = safety.number("soft_lower_limit")?;
                joint.soft_upper = safety.number("soft_upper_limit")?;
            }
        }
        if let Some(mimic) = element.child("mimic")? {
            joint.mimic = Some(Mimic {
                joint: mimic.required_text("joint")?.into(),
                multiplier: mimic.number("multiplier")?.unwrap_or(1.0),
                offset: mimic.number("offset")?.unwrap_or(0.0),
            });
        }
        if let Some(dynamics) = element.child("dynamics")? {
            joint.damping = dynamics.number("damping")?.unwrap_or(0.0);
            joint.friction = dynamics.number("friction")?.unwrap_or(0.0);
        }
        Ok(())
    }

    /// The position limits. One end alone leans on the format's default of 0 for the other; with
    /// neither, that default would lock the joint, which is never what was meant.
    fn ends(&mut self, limit: Element, kind: JointKind) -> Result<(Option<f64>, Option<f64>), Error> {
        let (lower, upper) = (limit.number("lower")?, limit.number("upper")?);
        let farthest = lower.into_iter().chain(upper).map(f64::abs).fold(0.0, f64::max);
        if kind == JointKind::Revolute && farthest > PLAUSIBLE_ANGLE {
            self.warnings.push(limit.remark(format_args!("{farthest:?} is read as radians, not degrees")));
        }
        if self.ends_default_to_zero && lower.is_some() != upper.is_some() {
            self.warnings.push(limit.remark("gives one end of the range, so the other is 0"));
            return Ok((lower.or(Some(0.0)), upper.or(Some(0.0))));
        }
        Ok((lower, upper))
    }
}

/// Exporters write 0 for a limit that they do not know.
fn rate_limits(limit: Element) -> Result<Limits, Error> {
    let magnitude = |key| Ok::<_, Error>(limit.number(key)?.map(f64::abs).filter(|&value| value > 0.0));
    Ok(Limits {
        velocity: magnitude("velocity")?,
        acceleration: stricter(magnitude("acceleration")?, magnitude("deceleration")?, f64::min),
        jerk: magnitude("jerk")?,
        effort: magnitude("effort")?,
        ..Limits::default()
    })
}

/// The `<origin>` within `owner`, which may also have been left as a macro.
fn origin(owner: Element) -> Result<Isometry3<f64>, Error> {
    owner.refuse_macros()?;
    let Some(origin) = owner.child("origin")? else { return Ok(Isometry3::identity()) };
    let rotation = match (origin.numbers("rpy")?, origin.numbers::<4>("quat_xyzw")?) {
        (Some(_), Some(_)) => return Err(origin.error("gives both `rpy` and `quat_xyzw`")),
        (Some([roll, pitch, yaw]), None) => UnitQuaternion::from_euler_angles(roll, pitch, yaw),
        (None, Some(xyzw)) => {
            let (rotation, norm) = UnitQuaternion::new_and_get(Quaternion::from(xyzw));
            if (norm - 1.0).abs() > QUATERNION_SLACK {
                return Err(origin.error(format_args!("`quat_xyzw` has a norm of {norm}, not 1")));
            }
            rotation
        }
        (None, None) => UnitQuaternion::identity(),
    };
    Ok(Isometry3::from_parts(origin.numbers("xyz")?.unwrap_or([0.0; 3]).into(), rotation))
}
