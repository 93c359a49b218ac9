//! Random URDFs: a chain with a tool, and perhaps a second chain and a gripper.

use std::f64::consts::PI;
use std::fmt::Write;

use parry3d_f64::math::Vector;

use super::files::CLOSED_MESHES;
use crate::dice::Dice;

/// Stands for a joint's effort limit, until its loads are known. The joint's name follows.
pub(super) const EFFORT: &str = r#"effort="0" name="#;

fn words(vector: Vector) -> String {
    format!("{} {} {}", vector.x, vector.y, vector.z)
}

struct Builder<'a> {
    dice: &'a mut Dice,
    text: String,
    /// The length of a usual link, in metres.
    length: f64,
    has_inertias: bool,
    /// Whether axes and origins are at any angle.
    is_skew: bool,
    has_meshes: bool,
    /// The free turning joints so far.
    sources: Vec<String>,
}

/// With `joints` free joints in its chains, and about `size` metres long. If it has a gripper, that is `finger`.
pub(super) fn random(dice: &mut Dice, joints: usize, size: f64, has_gripper: bool) -> String {
    let branch = if joints > 3 && dice.chance(0.2) { dice.count(1, 2) } else { 0 };
    let (length, text) =
        (size / (joints - branch + 1) as f64, "<robot name=\"random\" version=\"1.2\">\n".into());
    let [has_inertias, is_skew, has_meshes] = [0.7, 0.5, 0.25].map(|share| dice.chance(share));
    let mut builder = Builder { dice, text, length, has_inertias, is_skew, has_meshes, sources: Vec::new() };
    builder.link("base", length);
    let links = builder.chain("a", ("base".into(), length), joints - branch, "tool");
    if branch > 0 {
        let (link, length) = builder.dice.pick(&links).clone();
        builder.joint("fork", "fixed", [&link, "stub"], Vector::new(0.3, 0.0, 0.5) * length, "0 1.5 0");
        builder.link("stub", 0.7 * length);
        builder.chain("b", ("stub".into(), 0.7 * length), branch, "tip");
    }
    if has_gripper {
        builder.gripper();
    }
    builder.text + "</robot>\n"
}

impl Builder<'_> {
    /// Gives each link's name and length. The last link is `end`, which has no solid.
    fn chain(
        &mut self,
        prefix: &str,
        mut last: (String, f64),
        joints: usize,
        end: &str,
    ) -> Vec<(String, f64)> {
        let (mut links, mut free) = (Vec::new(), 0);
        while free < joints {
            let (name, link) = (format!("{prefix}{}", links.len()), format!("{prefix}{}_link", links.len()));
            let kind = match self.dice.count(0, 19) {
                0 => "fixed",
                1 if !self.sources.is_empty() => "mimic",
                2..5 => "prismatic",
                5..8 => "continuous",
                _ => "revolute",
            };
            let (aside, tilt) = if self.is_skew { (0.15, 0.6) } else { (0.0, 0.0) };
            let origin = (Vector::Z + self.dice.vector(aside)) * last.1;
            let rpy = words(self.dice.vector(tilt));
            self.joint(&name, kind, [&last.0, &link], origin, &rpy);
            last = (link, self.length * self.dice.between(0.6, 1.4));
            self.link(&last.0, last.1);
            links.push(last.clone());
            free += usize::from(!["fixed", "mimic"].contains(&kind));
        }
        self.joint(
            &format!("{end}_mount"),
            "fixed",
            [&last.0, end],
            Vector::new(0.1, 0.0, 1.0) * last.1,
            "0 0 0",
        );
        let _ = writeln!(self.text, r#"<link name="{end}"/>"#);
        links
    }

    fn joint(&mut self, name: &str, kind: &str, [parent, child]: [&str; 2], origin: Vector, rpy: &str) {
        let dice = &mut *self.dice;
        let square =
            [Vector::Z, Vector::Y, -Vector::Y, Vector::Z, Vector::Y, Vector::X][self.sources.len() % 6];
        let axis = if self.is_skew { dice.direction() } else { square };
        let unit = if kind == "prismatic" { 0.3 * self.length } else { 1.0 };
        let [lower, upper] = [-1.0, 1.0].map(|side| side * unit * dice.between(0.8, PI));
        let mut inner =
            format!(r#"<axis xyz="{}"/><limit velocity="{}""#, words(axis), unit * dice.between(0.8, 4.0));
        if kind != "continuous" {
            let _ = write!(inner, r#" lower="{lower}" upper="{upper}""#);
        }
        let _ = write!(inner, r#" {EFFORT}"{name}"/>"#);
        if kind == "mimic" {
            let (source, multiplier) = (dice.pick(&self.sources), dice.pick(&[-1.0, 1.0, 0.5, -0.3, 2.0]));
            let offset = dice.between(-0.3, 0.3);
            let _ = write!(inner, r#"<mimic joint="{source}" multiplier="{multiplier}" offset="{offset}"/>"#);
        } else if ["revolute", "continuous"].contains(&kind) {
            self.sources.push(name.into());
        }
        // Small beside the torque that holds a link up.
        let [damping, friction] = [(); 2].map(|()| dice.between(0.0, 2.0) * self.length.powi(3) / unit);
        let _ = write!(inner, r#"<dynamics damping="{}" friction="{friction}"/>"#, damping / unit);
        let (kind, inner) = (kind.replace("mimic", "revolute"), if kind == "fixed" { "" } else { &inner });
        let _ = writeln!(
            self.text,
            r#"<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/><origin xyz="{}" rpy="{rpy}"/>{inner}</joint>"#,
            words(origin)
        );
    }

    /// It lies along z.
    fn link(&mut self, name: &str, length: f64) {
        let dice = &mut *self.dice;
        let _ = write!(self.text, r#"<link name="{name}">"#);
        if self.has_inertias {
            let mass = dice.between(10.0, 60.0) * self.length * self.length;
            let [a, b, c] = [(); 3].map(|()| dice.between(0.005, 0.05) * mass * length * length);
            let (centre, rpy) =
                (words((dice.vector(0.1) + Vector::Z / 2.0) * length), words(dice.vector(PI)));
            let _ = write!(
                self.text,
                r#"<inertial><origin xyz="{centre}" rpy="{rpy}"/><mass value="{mass}"/><inertia ixx="{}" iyy="{}" izz="{}" ixy="{}" ixz="0" iyz="0"/></inertial>"#,
                b + c,
                a + c,
                a + b,
                a.min(b) / 4.0
            );
        }
        let count = if name == "base" { 1 } else { *dice.pick(&[0, 1, 1, 1, 1, 1, 1, 2]) };
        for _ in 0..count {
            let (radius, long) = (self.length * dice.between(0.05, 0.15), length * dice.between(0.5, 0.9));
            let (origin, rpy) =
                (words((dice.vector(0.03) + Vector::Z / 2.0) * length), words(dice.vector(0.1)));
            let lengths = words(Vector::new(2.0 * radius, dice.between(0.3, 2.0) * radius, long));
            let geometry = match dice.count(0, if self.has_meshes { 5 } else { 3 }) {
                0 => format!(r#"<box size="{lengths}"/>"#),
                1 => format!(r#"<cylinder radius="{radius}" length="{long}"/>"#),
                2 => format!(r#"<capsule radius="{radius}" length="{}"/>"#, 0.7 * long),
                3 => format!(r#"<sphere radius="{}"/>"#, 1.5 * radius),
                _ => format!(r#"<mesh filename="{}" scale="{lengths}"/>"#, dice.pick(&CLOSED_MESHES)),
            };
            let _ = write!(
                self.text,
                r#"<collision><origin xyz="{origin}" rpy="{rpy}"/><geometry>{geometry}</geometry></collision>"#
            );
        }
        self.text += "</link>\n";
    }

    fn gripper(&mut self) {
        let (width, lengths) = (0.1 * self.length, words(Vector::new(0.05, 0.03, 0.2) * self.length));
        for (name, side, mimic) in [("finger", 1.0, ""), ("thumb", -1.0, r#"<mimic joint="finger"/>"#)] {
            let origin = words(Vector::new(0.0, side, 1.0) * width);
            let _ = writeln!(
                self.text,
                r#"<joint name="{name}" type="prismatic"><parent link="tool"/><child link="{name}_link"/><origin xyz="{origin}"/><axis xyz="0 {side} 0"/><limit lower="0" upper="{width}" velocity="1" effort="0"/>{mimic}</joint>
<link name="{name}_link"><collision><geometry><box size="{lengths}"/></geometry></collision></link>"#
            );
        }
    }
}
