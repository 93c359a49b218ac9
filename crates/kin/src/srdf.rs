//! Reading SRDF: which links need no check against each other, groups of joints, and named states.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use crate::topology::Topology;
use crate::xml::{self, Element};
use crate::{Error, JointKind, Model};

/// What an SRDF adds to a URDF.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Srdf {
    disabled_by_default: BTreeSet<String>,
    enabled: Pairs,
    disabled: Pairs,
    groups: BTreeMap<String, Vec<Member>>,
    states: Vec<NamedState>,
    passive: BTreeSet<String>,
    /// Each virtual joint's type.
    virtual_joints: BTreeMap<String, String>,
}

/// A `<group_state>`.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedState {
    /// Unique only within its group.
    pub name: String,
    /// The group that it is for; files in use often leave this out.
    pub group: Option<String>,
    /// Positions by joint name. Joints of several freedoms are left out.
    pub positions: Vec<(String, f64)>,
}

#[derive(Clone, Debug, PartialEq)]
enum Member {
    Joint(String),
    Link(String),
    Chain { base: String, tip: String },
    Group(String),
}

/// Unordered pairs of links, each kept under the lesser name.
#[derive(Clone, Debug, Default, PartialEq)]
struct Pairs(BTreeMap<String, BTreeSet<String>>);

impl Pairs {
    fn insert(&mut self, rule: Element) -> Result<(), Error> {
        let (one, other) = (rule.required_text("link1")?, rule.required_text("link2")?);
        self.0.entry(one.min(other).into()).or_default().insert(one.max(other).into());
        Ok(())
    }

    fn contains(&self, one: &str, other: &str) -> bool {
        self.0.get(one.min(other)).is_some_and(|partners| partners.contains(one.max(other)))
    }

    fn links(&self) -> impl Iterator<Item = &String> {
        self.0.keys().chain(self.0.values().flatten())
    }
}

impl Srdf {
    /// Reads an SRDF file.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        xml::load(path.as_ref(), Self::from_xml)
    }

    /// Reads the text of an SRDF.
    pub fn from_xml(text: &str) -> Result<Self, Error> {
        xml::with_robot(text, |robot| {
            let mut srdf = Self::default();
            robot.elements().try_for_each(|element| srdf.read(element))?;
            Ok(srdf)
        })
    }

    fn read(&mut self, element: Element) -> Result<(), Error> {
        let text = |key| element.required_text(key).map(String::from);
        match element.tag() {
            "disable_default_collisions" => self.disabled_by_default.extend([text("link")?]),
            "enable_collisions" => self.enabled.insert(element)?,
            "disable_collisions" => self.disabled.insert(element)?,
            "passive_joint" => self.passive.extend([text("name")?]),
            "virtual_joint" => self.virtual_joints.extend([(text("name")?, text("type")?)]),
            "group" => {
                element.refuse_macros()?;
                let members = self.groups.entry(text("name")?).or_default();
                for child in element.elements() {
                    members.extend(member(child)?);
                }
            }
            "group_state" => {
                element.refuse_macros()?;
                let mut positions = Vec::new();
                for joint in element.children("joint") {
                    if let [value] = joint.required("value", joint.list("value")?)?[..] {
                        positions.push((joint.required_text("name")?.into(), value));
                    }
                }
                let group = element.text("group")?.map(String::from);
                self.states.push(NamedState { name: text("name")?, group, positions });
            }
            "link" | "joint" => return Err(element.error("this belongs in a URDF, not in an SRDF")),
            _ => {}
        }
        Ok(())
    }

    /// Whether two links need no check against each other. A link's default is overruled by
    /// `<enable_collisions>`, and that by `<disable_collisions>`.
    pub fn is_disabled(&self, one: &str, other: &str) -> bool {
        let by_default = self.disabled_by_default.contains(one) || self.disabled_by_default.contains(other);
        self.disabled.contains(one, other) || (by_default && !self.enabled.contains(one, other))
    }

    /// The pairs of the model's links that are [disabled](Self::is_disabled), sorted by name.
    pub fn disabled_pairs(&self, model: &Model) -> Vec<(String, String)> {
        let links: BTreeSet<_> = model.links.iter().map(|link| &link.name).collect();
        let listed =
            self.disabled.0.iter().flat_map(|(one, others)| others.iter().map(move |other| (one, other)));
        let by_default = (self.disabled_by_default.iter().filter(|one| links.contains(one)))
            .flat_map(|one| links.iter().map(move |&other| (one.min(other), one.max(other))));
        let pairs: BTreeSet<_> = (listed.chain(by_default))
            .filter(|(one, other)| one != other && links.contains(one) && links.contains(other))
            .filter(|(one, other)| self.is_disabled(one, other))
            .collect();
        pairs.into_iter().map(|(one, other)| (one.clone(), other.clone())).collect()
    }

    /// One line for each link that a collision rule names and the model lacks. Such rules have no effect.
    pub fn warnings(&self, model: &Model) -> Vec<String> {
        let known: HashSet<_> = model.links.iter().map(|link| &link.name).collect();
        let named = self.disabled_by_default.iter().chain(self.enabled.links()).chain(self.disabled.links());
        let unknown: BTreeSet<_> = named.filter(|link| !known.contains(link)).collect();
        unknown
            .iter()
            .map(|link| format!("the SRDF has collision rules for the unknown link `{link}`"))
            .collect()
    }

    /// The named states, in the file's order.
    pub fn states(&self) -> &[NamedState] {
        &self.states
    }

    /// The groups' names, sorted.
    pub fn group_names(&self) -> impl Iterator<Item = &str> {
        self.groups.keys().map(String::as_str)
    }

    /// The joints to plan for a group, in the model's order: all but the fixed, mimic and passive ones.
    pub fn group(&self, name: &str, model: &Model) -> Result<Vec<String>, Error> {
        let topology = Topology::new(model)?;
        let mut chosen = vec![false; model.joints.len()];
        let (mut pending, mut seen) = (vec![name], HashSet::from([name]));
        while let Some(group) = pending.pop() {
            let members = self.groups.get(group).ok_or_else(|| {
                let names: Vec<_> = self.group_names().collect();
                Error::group(group, format!("is not in the SRDF, whose groups are {names:?}"))
            })?;
            for member in members {
                match member {
                    Member::Group(inner) => pending.extend(seen.insert(inner).then_some(inner.as_str())),
                    _ => {
                        self.choose(member, &topology, &mut chosen).map_err(|why| Error::group(group, why))?
                    }
                }
            }
        }
        let joints = model.joints.iter().zip(chosen).filter(|(joint, chosen)| {
            *chosen
                && joint.kind != JointKind::Fixed
                && joint.mimic.is_none()
                && !self.passive.contains(&joint.name)
        });
        Ok(joints.map(|(joint, _)| joint.name.clone()).collect())
    }

    /// Marks the joints that a member stands for by itself.
    fn choose(&self, member: &Member, topology: &Topology, chosen: &mut [bool]) -> Result<(), String> {
        let link =
            |name: &str| topology.links.get(name).copied().ok_or(format!("names the unknown link `{name}`"));
        match member {
            Member::Joint(name) => {
                match (topology.joints.get(name.as_str()), self.virtual_joints.get(name)) {
                    (Some(&joint), _) => chosen[joint] = true,
                    (None, Some(kind)) if kind == "fixed" || self.passive.contains(name) => {}
                    (None, Some(kind)) => {
                        return Err(format!("holds the {kind} joint `{name}`, which cannot be planned"));
                    }
                    (None, None) => return Err(format!("names the unknown joint `{name}`")),
                }
            }
            Member::Link(name) => {
                topology.carrier[link(name)?].into_iter().for_each(|joint| chosen[joint] = true)
            }
            Member::Chain { base, tip } => {
                let (end, mut at) = (link(base)?, link(tip)?);
                while at != end {
                    let astray = || format!("has a chain whose tip `{tip}` is not beyond its base `{base}`");
                    let joint = topology.carrier[at].ok_or_else(astray)?;
                    chosen[joint] = true;
                    at = topology.ends[joint].0;
                }
            }
            Member::Group(_) => {}
        }
        Ok(())
    }
}

fn member(element: Element) -> Result<Option<Member>, Error> {
    let text = |key| element.required_text(key).map(String::from);
    Ok(Some(match element.tag() {
        "joint" => Member::Joint(text("name")?),
        "link" => Member::Link(text("name")?),
        "chain" => Member::Chain { base: text("base_link")?, tip: text("tip_link")? },
        "group" => Member::Group(text("name")?),
        _ => return Ok(None),
    }))
}
