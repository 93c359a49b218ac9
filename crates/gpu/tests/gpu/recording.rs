use gpu::{Function, Recorded, Type};
use lanes::{Constant, Ordered, Real};

#[test]
fn known_numbers_are_folded_and_steps_are_shared_or_dropped() {
    let function = Function::new("f");
    let (x, unused) = (function.scalar("x"), function.scalar("unused"));
    let known = |value: f64| Recorded::constant(&function, Constant::new(value));
    let _ = x.sqrt();
    let square = (x * known(1.0) + unused * known(std::f64::consts::FRAC_PI_2.cos())) * x;
    let chosen = Recorded::select(known(1.0).less(known(2.0)), known(2.0) + known(1.0), unused);
    let text = function.returning(&Type::Vector(2), [(square + x * x).store(), chosen.store()]);
    let expected = "fn f(x: f32, unused: f32) -> vec2f {
    let v0 = x;
    let v3 = v0 * v0;
    let v4 = v3 + v3;
    return vec2f(v4, (3e0f));
}
";
    assert_eq!(text, expected);
}

#[test]
#[should_panic(expected = "cannot branch")]
fn a_branch_on_the_device_s_values_is_not_recorded() {
    let function = Function::new("f");
    Recorded::bits(function.scalar("a").less(function.scalar("b")));
}
