//! One WGSL function, from its parameters to its text.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

use lanes::{Mat3, Pose, Real, Vec3};

use crate::{Recorded, Value};

/// What stands in for infinity. It is a little below `f32::MAX`, so that no shader compiler rounds it over.
const LARGEST: f32 = 3e38;

/// A WGSL type that is made of `f32`s.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// `f32`.
    Scalar,
    /// With 2, 3 or 4 components.
    Vector(usize),
    /// With 2, 3 or 4 columns of three. A pose is its three axes, and then its origin.
    Columns(usize),
    /// With at least one element.
    Array(Box<Type>, usize),
}

impl Type {
    /// An array of this.
    pub fn array(self, length: usize) -> Self {
        Self::Array(Box::new(self), length)
    }

    /// The type and the number of its parts.
    fn parts(&self) -> Option<(Self, usize)> {
        match self {
            Self::Scalar => None,
            Self::Vector(count) => Some((Self::Scalar, *count)),
            Self::Columns(count) => Some((Self::Vector(3), *count)),
            Self::Array(element, count) => Some((Self::clone(element), *count)),
        }
    }

    /// The expression of each number in `whole`.
    fn spell_out(&self, whole: &str) -> Vec<String> {
        let Some((part, count)) = self.parts() else { return vec![whole.into()] };
        (0..count).flat_map(|index| part.spell_out(&format!("{whole}[{index}]"))).collect()
    }

    fn assemble(&self, numbers: &mut impl Iterator<Item = String>) -> String {
        let Some((part, count)) = self.parts() else {
            return numbers.next().expect("a result has a value for each number of its type");
        };
        format!("{self}({})", (0..count).map(|_| part.assemble(numbers)).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar => write!(formatter, "f32"),
            Self::Vector(count) => write!(formatter, "vec{count}f"),
            Self::Columns(count) => write!(formatter, "mat{count}x3f"),
            Self::Array(element, count) => write!(formatter, "array<{element}, {count}>"),
        }
    }
}

/// A number as an `f32` of WGSL.
pub fn literal(value: f64) -> String {
    format!("({:e}f)", (value as f32).clamp(-LARGEST, LARGEST))
}

/// In the order of four [`Type::Columns`].
pub fn pose_values<T: Copy>(Pose { rotation, translation }: Pose<T>) -> impl Iterator<Item = T> {
    [rotation.x, rotation.y, rotation.z, translation].into_iter().flat_map(Vec3::to_array)
}

fn spell(value: Value) -> String {
    match value {
        Value::Known(value) => literal(value),
        Value::Step(index) => format!("v{index}"),
    }
}

#[derive(Default)]
struct Tape {
    parameters: Vec<String>,
    /// Each expression, and the operands that it reads.
    steps: Vec<(String, Vec<Value>)>,
    /// Where each expression is among the steps, so that it is worked out once.
    places: HashMap<String, usize>,
}

/// A WGSL function that is being recorded. Its parameters are in the order in which they are asked for.
pub struct Function {
    name: String,
    tape: RefCell<Tape>,
}

impl Function {
    /// With no parameters yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), tape: RefCell::default() }
    }

    pub(crate) fn step(&self, template: &str, operands: &[Value]) -> Value {
        let fill = |text: String, (index, &operand)| text.replace(&format!("${index}"), &spell(operand));
        let expression = operands.iter().enumerate().fold(template.to_owned(), fill);
        let Tape { steps, places, .. } = &mut *self.tape.borrow_mut();
        Value::Step(*places.entry(expression).or_insert_with_key(|expression| {
            steps.push((expression.clone(), operands.to_vec()));
            steps.len() - 1
        }))
    }

    /// Adds a parameter, and returns its numbers.
    pub fn parameter(&self, name: &str, kind: &Type) -> Vec<Value> {
        self.tape.borrow_mut().parameters.push(format!("{name}: {kind}"));
        kind.spell_out(name).iter().map(|number| self.step(number, &[])).collect()
    }

    /// Adds an `f32`.
    pub fn scalar(&self, name: &str) -> Recorded<'_> {
        Recorded::load(self, &self.parameter(name, &Type::Scalar)[0])
    }

    /// Adds an array of `f32`.
    pub fn scalars(&self, name: &str, length: usize) -> Vec<Recorded<'_>> {
        let values = self.parameter(name, &Type::Scalar.array(length));
        values.iter().map(|value| Recorded::load(self, value)).collect()
    }

    /// Adds a `vec3f`.
    pub fn vector(&self, name: &str) -> Vec3<Recorded<'_>> {
        Vec3::load(self, &self.vectors(name, &Type::Vector(3))[0])
    }

    /// Adds a parameter that is made of vectors in space, and returns them.
    pub fn vectors(&self, name: &str, kind: &Type) -> Vec<Vec3<Value>> {
        self.parameter(name, kind).as_chunks().0.iter().copied().map(Vec3::from_array).collect()
    }

    /// Adds a `mat4x3f`.
    pub fn pose(&self, name: &str) -> Pose<Recorded<'_>> {
        Pose::load(self, &self.poses(name, &Type::Columns(4))[0])
    }

    /// Adds a parameter that is made of poses, and returns them.
    pub fn poses(&self, name: &str, kind: &Type) -> Vec<Pose<Value>> {
        let pose = |&[x, y, z, translation]: &[_; 4]| Pose { rotation: Mat3 { x, y, z }, translation };
        self.vectors(name, kind).as_chunks().0.iter().map(pose).collect()
    }

    /// The text of the function, with only the steps that its result needs.
    ///
    /// # Panics
    /// If there are fewer values than `kind` has numbers.
    pub fn returning(&self, kind: &Type, values: impl IntoIterator<Item = Value>) -> String {
        let Tape { parameters, steps, .. } = &*self.tape.borrow();
        let values: Vec<_> = values.into_iter().collect();
        let (mut is_needed, mut pending) = (vec![false; steps.len()], values.clone());
        while let Some(value) = pending.pop() {
            if let Value::Step(index) = value
                && !std::mem::replace(&mut is_needed[index], true)
            {
                pending.extend(&steps[index].1);
            }
        }
        let needed = steps.iter().enumerate().filter(|&(index, _)| is_needed[index]);
        let body: String = needed.map(|(index, (step, _))| format!("    let v{index} = {step};\n")).collect();
        let result = kind.assemble(&mut values.into_iter().map(spell));
        format!("fn {}({}) -> {kind} {{\n{body}    return {result};\n}}\n", self.name, parameters.join(", "))
    }
}
