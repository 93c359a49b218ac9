//! COLLADA files: a vertex is unit × node transforms × position. As in ROS, `up_axis` is ignored.

mod geometry;
mod positions;
mod xml;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use parry3d_f64::glamx::{DMat4, DVec3};
use positions::Sources;
use roxmltree::NodeId;
use xml::{Element, Ids};

use crate::{Error, MAX_TRIANGLES, Point};

/// The limits on nesting, and on the nodes that lead to geometry, once instances are expanded.
const MAX_DEPTH: usize = 256;
const MAX_INSTANCES: usize = 1_000_000;

/// A node or a geometry. Its totals are known before it is expanded, so excess is refused at once.
#[derive(Default)]
struct Group {
    transform: DMat4,
    /// Within the reader's triangles.
    own: Range<usize>,
    members: Vec<Rc<Group>>,
    triangles: usize,
    instances: usize,
    depth: usize,
}

struct Reader<'a> {
    ids: Ids<'a>,
    sources: Sources,
    triangles: Vec<[Point; 3]>,
    /// `None` while the group is being read.
    groups: HashMap<NodeId, Option<Rc<Group>>>,
}

/// The triangles of the file's scene, in metres.
pub fn read(bytes: &[u8], warnings: &mut Vec<String>) -> Result<Vec<[Point; 3]>, Error> {
    let text = String::from_utf8_lossy(bytes);
    let document = xml::document(&text)?;
    let root = Element(document.root_element());
    if root.tag() != "COLLADA" {
        return Err(root.error("the root element must be <COLLADA>"));
    }
    let unit = unit(root, warnings)?;
    let ids = Ids::new(root);
    let scene = ids.follow(root.child("scene")?.child("instance_visual_scene")?, "url", "visual_scene")?;
    let mut reader =
        Reader { ids, sources: Sources::default(), triangles: Vec::new(), groups: HashMap::new() };
    let scene = reader.group(scene, 0)?;
    let unplaced = root.descendants("geometry").filter(|it| !reader.groups.contains_key(&it.key())).count();
    if unplaced > 0 {
        warnings.push(format!(
            "the scene does not place {unplaced} of its <geometry> elements, so they are left out"
        ));
    }
    let mut placed = Vec::with_capacity(scene.triangles);
    reader.place(&scene, DMat4::from_scale(DVec3::splat(unit)), &mut placed);
    Ok(placed)
}

/// Metres per unit of the whole file.
fn unit(root: Element, warnings: &mut Vec<String>) -> Result<f64, Error> {
    let metres = |unit: Element| match unit.attribute::<f64>("meter")?.unwrap_or(1.0) {
        metres if metres.is_finite() && metres > 0.0 => Ok(metres),
        metres => Err(unit.error(format!("meter is {metres}, but must be positive and finite"))),
    };
    let unit = root.all("asset").flat_map(|asset| asset.all("unit")).next().map_or(Ok(1.0), metres)?;
    if unit != 1.0 {
        warnings.push(format!(
            "its unit of {unit} m is applied on top of any scale; not every ROS tool applies it, so check the size"
        ));
    }
    let mut units = root.descendants("asset").flat_map(|asset| asset.all("unit"));
    if let Some(other) =
        units.find(|other| other.attribute("meter").is_ok_and(|it| it.unwrap_or(1.0) != unit))
    {
        warnings
            .push(other.error(format!("it is ignored in favour of the file's unit of {unit} m")).to_string());
    }
    Ok(unit)
}

impl<'a> Reader<'a> {
    fn group(&mut self, element: Element<'a>, level: usize) -> Result<Rc<Group>, Error> {
        if let Some(known) = self.groups.get(&element.key()) {
            return known.clone().ok_or_else(|| element.error("it contains an instance of itself"));
        }
        let too_deep = || element.error(format!("nodes are nested beyond the limit of {MAX_DEPTH}"));
        if level > MAX_DEPTH {
            return Err(too_deep());
        }
        self.groups.insert(element.key(), None);
        let group = Rc::new(match element.tag() {
            "geometry" => {
                let start = self.triangles.len();
                geometry::read(element, &self.ids, &mut self.sources, &mut self.triangles)?;
                let own = start..self.triangles.len();
                Group { triangles: own.len(), own, ..Group::default() }
            }
            _ => self.node(element, level)?,
        });
        if group.depth > MAX_DEPTH {
            return Err(too_deep());
        }
        self.groups.insert(element.key(), Some(group.clone()));
        Ok(group)
    }

    fn node(&mut self, node: Element<'a>, level: usize) -> Result<Group, Error> {
        let (mut group, mut steps) = (Group::default(), Vec::new());
        for child in node.children() {
            let target = match child.tag() {
                "node" => child,
                "instance_node" => self.ids.follow(child, "url", "node")?,
                "instance_geometry" => self.ids.follow(child, "url", "geometry")?,
                "asset" | "extra" | "instance_camera" | "instance_light" | "evaluate_scene" => continue,
                "matrix" | "translate" | "rotate" | "scale" | "lookat" | "skew" => {
                    steps.push(child);
                    continue;
                }
                "instance_controller" => {
                    return Err(child.error("skins and morphs are not supported; export a static mesh"));
                }
                _ => return Err(child.error("this is not a part of a node")),
            };
            let member = self.group(target, level + 1)?;
            if member.triangles > 0 {
                group.triangles += member.triangles;
                group.instances += member.instances + 1;
                group.depth = group.depth.max(member.depth + 1);
                group.members.push(member);
            }
            if group.triangles > MAX_TRIANGLES || group.instances > MAX_INSTANCES {
                return Err(child.error(format!(
                    "the scene expands beyond the limit of {MAX_TRIANGLES} triangles or {MAX_INSTANCES} instances"
                )));
            }
        }
        // How cameras and lights are placed does not matter.
        for step in steps.into_iter().filter(|_| group.triangles > 0) {
            group.transform *= transform(step)?;
        }
        Ok(group)
    }

    fn place(&self, group: &Group, parent: DMat4, placed: &mut Vec<[Point; 3]>) {
        let transform = parent * group.transform;
        let mirrored = transform.determinant() < 0.0;
        let apply =
            |corner: Point| Point::from_array(transform.transform_point3(corner.to_array().into()).into());
        let own = self.triangles[group.own.clone()].iter();
        placed.extend(own.map(|&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] }.map(apply)));
        for member in &group.members {
            self.place(member, transform, placed);
        }
    }
}

fn transform(step: Element) -> Result<DMat4, Error> {
    match step.tag() {
        "translate" => Ok(DMat4::from_translation(step.array()?.into())),
        "scale" => Ok(DMat4::from_diagonal(DVec3::from(step.array()?).extend(1.0))),
        "rotate" => match step.array()? {
            [_, _, _, 0.0] => Ok(DMat4::IDENTITY),
            [x, y, z, degrees] => {
                let axis =
                    DVec3::new(x, y, z).try_normalize().ok_or_else(|| step.error("its axis is zero"))?;
                Ok(DMat4::from_axis_angle(axis, degrees.to_radians()))
            }
        },
        "matrix" => {
            let mut rows: [f64; 16] = step.array()?;
            let affine = [0.0, 0.0, 0.0, 1.0];
            // Exporters that compute in single precision leave rounding in the last row.
            if rows[12..].iter().zip(affine).any(|(found, expected)| (found - expected).abs() > 1e-5) {
                return Err(step.error("its last row must be 0 0 0 1; a matrix is written row by row"));
            }
            rows[12..].copy_from_slice(&affine);
            Ok(DMat4::from_cols_array(&rows).transpose())
        }
        _ => Err(step.error("this transform is not supported on geometry; export it as a matrix")),
    }
}
