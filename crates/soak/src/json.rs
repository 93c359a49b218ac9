//! Reading tasks and results as plain JSON, with none of the planner's schema.

use parry3d_f64::math::{Pose, Rotation, Vector};
use serde_json::Value;

/// What was found, or a sentence on what is wrong.
pub type Finding<T = ()> = Result<T, String>;

/// Returns a complaint unless a condition holds. Conditions say what is right, so a NaN fails them.
macro_rules! require {
    ($condition:expr, $($complaint:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($complaint)+));
        }
    };
}
pub(crate) use require;

/// Roll, pitch and yaw about fixed axes.
pub(crate) fn from_rpy(angles: Vector) -> Rotation {
    Rotation::from_rotation_z(angles.z)
        * Rotation::from_rotation_y(angles.y)
        * Rotation::from_rotation_x(angles.x)
}

pub(crate) trait Json {
    fn value(&self) -> &Value;

    /// A key's value, unless it is absent or null.
    fn key(&self, key: &str) -> Option<&Value> {
        self.value().get(key).filter(|value| !value.is_null())
    }

    fn number(&self) -> Finding<f64> {
        self.value().as_f64().ok_or_else(|| format!("{} is no number", self.value()))
    }

    fn number_at(&self, key: &str) -> Finding<Option<f64>> {
        self.key(key).map(Json::number).transpose()
    }

    fn text(&self) -> Finding<&str> {
        self.value().as_str().ok_or_else(|| format!("{} is no text", self.value()))
    }

    /// Text, or a whole number as text.
    fn name(&self) -> Finding<String> {
        self.value().as_number().map_or(self.text().map(Into::into), |number| Ok(number.to_string()))
    }

    /// A list's items, none for null, and otherwise the value alone.
    fn items(&self) -> &[Value] {
        match self.value() {
            Value::Array(items) => items,
            Value::Null => &[],
            one => std::slice::from_ref(one),
        }
    }

    fn numbers(&self) -> Finding<Vec<f64>> {
        self.value().items().iter().map(Json::number).collect()
    }

    fn array<const N: usize>(&self) -> Finding<[f64; N]> {
        self.numbers()?.try_into().map_err(|_| format!("{} is not {N} numbers", self.value()))
    }

    fn rows(&self) -> Finding<Vec<Vec<f64>>> {
        self.value().items().iter().map(Json::numbers).collect()
    }

    fn vector(&self) -> Finding<Vector> {
        self.array().map(Vector::from_array)
    }

    fn vector_at(&self, key: &str) -> Finding<Option<Vector>> {
        self.key(key).map(Json::vector).transpose()
    }

    fn orientation(&self) -> Finding<Option<Rotation>> {
        if let Some(angles) = self.vector_at("rpy")? {
            return Ok(Some(from_rpy(angles)));
        }
        let xyzw = self.key("quat_xyzw").map(Json::array);
        let wxyz = self.key("quat_wxyz").map(|parts| parts.array().map(|[w, x, y, z]| [x, y, z, w]));
        Ok(xyzw.or(wxyz).transpose()?.map(|parts| Rotation::from_array(parts).normalize()))
    }

    fn pose(&self) -> Finding<Pose> {
        Ok(Pose::from_parts(
            self.vector_at("position")?.unwrap_or_default(),
            self.orientation()?.unwrap_or_default(),
        ))
    }

    /// A list of pairs of names.
    fn pairs(&self) -> Finding<Vec<[&str; 2]>> {
        self.value().items().iter().map(|pair| Ok([pair[0].text()?, pair[1].text()?])).collect()
    }
}

impl Json for Value {
    fn value(&self) -> &Value {
        self
    }
}

/// The angle between two vectors, which stays precise when it is small.
pub(crate) fn angle(a: Vector, b: Vector) -> f64 {
    let [a, b] = [a, b].map(|vector| vector / vector.abs().max_element());
    a.cross(b).length().atan2(a.dot(b))
}

/// The angle between two orientations.
pub(crate) fn turn(a: Rotation, b: Rotation) -> f64 {
    let between = a.inverse() * b;
    2.0 * between.xyz().length().atan2(between.w.abs())
}
