//! A kernel's WGSL: the CPU's own formulas, recorded for one robot, and the loops around them.

use gpu::{Function, Recorded, Type, Value, literal, pose_values};
use hyperframes::{Penalty, formulas};
use kin::{Tree, Wrench};
use lanes::{Ordered, Pose, Real, Vec3};
use problem::Bounds;

/// In a workgroup: one warp of most GPUs, where a barrier costs next to nothing.
pub(crate) const THREADS: usize = 32;
const POSE: Type = Type::Columns(4);

/// WGSL that is being put together.
pub(crate) struct Source {
    dof: usize,
    text: String,
}

impl Source {
    /// What both kernels need. Their `clip` keeps within `bounds`.
    pub(crate) fn new(tree: &Tree, bounds: Bounds) -> Self {
        let mut source = Self { dof: tree.dof(), text: String::new() };
        source.count("THREADS", THREADS);
        source.count("DOF", tree.dof());
        source.count("BODIES", tree.bodies().len());
        source.number("OWN_CUSHION", Penalty::OWN_CUSHION.into());
        source.loadable("Joints", "joints_at", "JOINT_QUADS", tree.dof());
        source.record_vectors(bounds);
        source.record_kinematics(tree);
        source.record_distances();
        source.add(include_str!("../shaders/common.wgsl"));
        source.add(include_str!("../shaders/collision.wgsl"));
        source
    }

    pub(crate) fn add(&mut self, wgsl: &str) {
        self.text += wgsl;
    }

    pub(super) fn into_text(self) -> String {
        self.text
    }

    pub(crate) fn count(&mut self, name: &str, count: usize) {
        self.text += &format!("const {name} = {count}u;\n");
    }

    pub(crate) fn number(&mut self, name: &str, number: f64) {
        self.text += &format!("const {name} = {};\n", literal(number));
    }

    pub(crate) fn numbers(&mut self, name: &str, numbers: impl IntoIterator<Item = f64>) {
        let numbers: Vec<_> = numbers.into_iter().map(literal).collect();
        self.text += &format!("const {name} = array({});\n", numbers.join(", "));
    }

    /// Names an array of numbers, a function that reads one from the input, and the quads that it takes there.
    pub(crate) fn loadable(&mut self, kind: &str, reader: &str, quads: &str, length: usize) {
        let numbers: Vec<_> = (0..length).map(|at| format!("input[at + {}u][{}]", at / 4, at % 4)).collect();
        self.text += &format!("alias {kind} = array<f32, {length}>;\n");
        self.text +=
            &format!("fn {reader}(at: u32) -> {kind} {{ return {kind}({}); }}\n", numbers.join(", "));
        self.count(quads, length.div_ceil(4));
    }

    pub(crate) fn record(&mut self, name: &str, result: Type, formula: impl FnOnce(&Function) -> Vec<Value>) {
        let function = Function::new(name);
        self.text += &function.returning(&result, formula(&function));
    }

    /// Records a function that gives a joint vector.
    pub(crate) fn record_joints(&mut self, name: &str, formula: impl FnOnce(&Function) -> Vec<Recorded>) {
        self.record(name, Type::Scalar.array(self.dof), |function| stored(formula(function)));
    }

    /// Records a function that gives `N` joint vectors. A lone number is the first joint of one.
    pub(crate) fn record_several<const N: usize>(
        &mut self,
        name: &str,
        formula: impl FnOnce(&Function) -> [Vec<Recorded>; N],
    ) {
        let dof = self.dof;
        let padded = |part: Vec<Recorded>| {
            stored(part).into_iter().chain(std::iter::repeat(Value::default())).take(dof)
        };
        self.record(name, Type::Scalar.array(dof).array(N), |function| {
            formula(function).into_iter().flat_map(padded).collect()
        });
    }

    /// Without loops, so that joint vectors stay in registers.
    fn record_vectors(&mut self, bounds: Bounds) {
        let dof = self.dof;
        self.record_joints("add_scaled", |f| {
            let (vector, factor, term) =
                (f.scalars("vector", dof), f.scalar("factor"), f.scalars("term", dof));
            vector.into_iter().zip(term).map(|(value, term)| value.mul_add(factor, term)).collect()
        });
        self.record_joints("product", |f| products(f, dof).collect());
        self.record("inner", Type::Scalar, |f| stored(products(f, dof).reduce(|a, b| a + b)));
        self.record("largest", Type::Scalar, |f| {
            stored(f.scalars("vector", dof).into_iter().map(Ordered::abs).reduce(Ordered::max))
        });
        self.record_joints("clip", |f| {
            let ranges = f.scalars("q", dof).into_iter().zip(bounds.lower).zip(bounds.upper);
            ranges
                .map(|((q, &lower), &upper)| q.max(Real::splat(f, lower)).min(Real::splat(f, upper)))
                .collect()
        });
    }

    fn record_kinematics(&mut self, tree: &Tree) {
        let (joints, bodies) = (Type::Scalar.array(self.dof), tree.bodies().len());
        self.record("forward", POSE.array(bodies), |f| {
            let mut poses = vec![Pose::default(); bodies];
            tree.forward::<Recorded>(f, &f.parameter("q", &joints), &mut poses);
            poses.into_iter().flat_map(pose_values).collect()
        });
        self.record("joint_forces", joints, |f| {
            let poses = f.poses("placed", &POSE.array(bodies));
            let loads = f.vectors("loads", &Type::Columns(2).array(bodies));
            let mut wrenches: Vec<_> =
                loads.as_chunks().0.iter().map(|&[force, moment]| Wrench { force, moment }).collect();
            let mut efforts = vec![Value::default(); tree.dof()];
            tree.joint_forces::<Recorded>(f, &poses, &mut wrenches, &mut efforts);
            efforts
        });
        self.record("apply", Type::Vector(3), |f| stored(f.pose("pose").apply(f.vector("point")).to_array()));
        self.record("compose", POSE, |f| stored(pose_values(f.pose("first").compose(&f.pose("second")))));
        self.record("relative", POSE, |f| stored(pose_values(f.pose("first").relative(&f.pose("second")))));
        self.record("invert", POSE, |f| stored(pose_values(f.pose("pose").inverse())));
    }

    fn record_distances(&mut self) {
        fn way_out((distance, normal): (Recorded, Vec3<Recorded>)) -> Vec<Value> {
            [stored(normal.to_array()), stored([distance])].concat()
        }
        for (core, round) in [("box", false), ("cylinder", true)] {
            self.record(&format!("{core}_squared"), Type::Scalar, |f| {
                stored([formulas::squared_distance(round, f.vector("halves"), f.vector("point"))])
            });
            self.record(&format!("{core}_signed"), Type::Vector(4), |f| {
                way_out(formulas::signed_distance(round, f.vector("halves"), f.vector("point")))
            });
        }
        self.record("separation", Type::Vector(4), |f| way_out(formulas::separation(f.vector("offset"))));
        self.record("push", Type::Columns(3), |f| {
            let (cost, [force, moment]) =
                formulas::push(f.scalar("depth"), f.vector("centre"), f.vector("normal"));
            stored([force, moment, Vec3 { x: cost, ..Vec3::zero(f) }].into_iter().flat_map(Vec3::to_array))
        });
        self.record("in_parent", Type::Columns(2), |f| {
            let (frame, pushed) = (f.pose("frame"), f.vectors("pushed", &Type::Columns(3)));
            let wrench = formulas::in_parent(&frame, [0, 1].map(|part| Vec3::load(f, &pushed[part])));
            stored(wrench.into_iter().flat_map(Vec3::to_array))
        });
    }
}

pub(crate) fn stored<'a>(numbers: impl IntoIterator<Item = Recorded<'a>>) -> Vec<Value> {
    numbers.into_iter().map(Real::store).collect()
}

/// Of two joint vectors, which become the function's parameters.
fn products(function: &Function, dof: usize) -> impl Iterator<Item = Recorded<'_>> {
    function.scalars("first", dof).into_iter().zip(function.scalars("second", dof)).map(|(a, b)| a * b)
}
