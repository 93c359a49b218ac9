use std::sync::Arc;

use gpu::{Device, Error, Function, Item, Kernel, Outputs, Pass, Type};
use lanes::{Ordered, Real};

/// Uses every operation.
fn formula<R: Ordered>(a: R, b: R) -> [R; 4] {
    let known = |value| R::splat(a.token(), value);
    let (sin, cos) = a.sin_cos();
    let bounded = a.min(known(f64::INFINITY)).max(-b);
    [
        sin,
        cos,
        R::select(a.less(b), a.abs().sqrt(), b / known(3.0)),
        bounded.mul_add(b, b.round()).copysign(a - b),
    ]
}

/// Two passes, through the state: `a` is the item's own, and `b` is both common numbers plus the ordinal.
const LOOPS: &str = "
alias State = vec2f;
alias Output = vec4f;
@compute @workgroup_size(1) fn gather(@builtin(workgroup_id) id: vec3u) {
    let row = rows[id.x];
    states[id.x] += vec2f(input[row.own_at].x, input[row.common_at.x].x + input[row.common_at.y].x + f32(row.ordinal));
}
@compute @workgroup_size(1) fn apply(@builtin(workgroup_id) id: vec3u) {
    outputs[id.x] = formula(states[id.x].x, states[id.x].y);
}";

fn compile(device: &Device) -> Kernel {
    let function = Function::new("formula");
    let results = formula(function.scalar("a"), function.scalar("b")).map(Real::store);
    let passes = ["gather", "apply"].map(|entry| Pass { entry, width: 1 });
    device.compile(&(function.returning(&Type::Vector(4), results) + LOOPS), &passes).unwrap()
}

/// Each is tagged with its `a` and its first `b`.
fn items() -> impl Iterator<Item = ([f32; 2], Item)> {
    let commons = [0.25, -2.0].map(|value| Arc::from([[value; 4]]));
    let half: Arc<[_]> = Arc::from([[0.5; 4]]);
    (0..100_u8).map(move |index| {
        let (a, common): (_, &Arc<[_]>) = (f32::from(index) * 0.37 - 18.0, &commons[usize::from(index % 2)]);
        ([a, common[0][0] + 0.5], Item { common: [common.clone(), half.clone()], own: vec![[a; 4]], rows: 3 })
    })
}

/// Returns the number of items.
fn check(Outputs { items, numbers, .. }: Outputs<[f32; 2]>) -> usize {
    for ([a, b], range) in &items {
        let expected = (0..3).flat_map(|ordinal| formula(f64::from(*a), f64::from(*b) + f64::from(ordinal)));
        assert_eq!(range.len(), 12);
        for (&found, expected) in numbers[range.clone()].iter().zip(expected) {
            assert!(
                (f64::from(found) - expected).abs() < 1e-6 * expected.abs().max(1.0),
                "{found} is not {expected}"
            );
        }
    }
    items.len()
}

#[test]
#[ignore = "needs a GPU or lavapipe"]
fn a_recorded_formula_gives_the_values_of_f64_however_the_batch_is_split() {
    for (limit, parts) in [(u64::MAX, 1), (480, 10)] {
        let (device, mut sizes) = (Device::open().unwrap().with_buffer_limit(limit), Vec::new());
        device.stream(&compile(&device), items(), |outputs| sizes.push(check(outputs))).unwrap();
        assert_eq!(sizes, vec![100 / parts; parts]);
    }
}

#[test]
#[ignore = "needs a GPU or lavapipe"]
fn passes_that_take_several_submissions_run_once_each_and_in_order() {
    const DIGITS: &str = "
    alias State = f32;
    alias Output = f32;
    fn append(row: u32, digit: f32) { states[row] = 2.0 * states[row] + digit; outputs[row] = states[row]; }
    @compute @workgroup_size(1) fn zero(@builtin(workgroup_id) id: vec3u) { append(id.x, 0.0); }
    @compute @workgroup_size(1) fn one(@builtin(workgroup_id) id: vec3u) { append(id.x, 1.0); }";
    let (device, mut found) = (Device::open().unwrap(), Vec::new());
    let passes = ["one", "one", "zero", "one", "zero", "zero", "one", "zero", "one"];
    let kernel = device.compile(DIGITS, &passes.map(|entry| Pass { entry, width: 1 })).unwrap();
    let item = Item { common: Default::default(), own: Vec::new(), rows: 16_384 };
    device.stream(&kernel, [((), item)], |outputs| found = outputs.numbers).unwrap();
    assert_eq!(found, vec![f32::from(0b1_1010_0101_u16); 16_384]);
}

#[test]
#[ignore = "needs a GPU or lavapipe"]
fn a_lost_device_is_an_error_after_what_was_finished() {
    let (device, mut finished) = (Device::open().unwrap().with_buffer_limit(480), 0);
    let kernel = compile(&device);
    let outcome = device.stream(&kernel, items(), |outputs| {
        finished += check(outputs);
        if finished == 30 {
            device.close();
        }
    });
    assert!(matches!(outcome, Err(Error::Lost(_))), "{outcome:?}");
    assert!((30..=40).contains(&finished));
    assert!(matches!(device.stream(&kernel, items(), drop), Err(Error::Lost(_))));
}

#[test]
#[ignore = "needs a GPU or lavapipe"]
fn a_bad_shader_and_an_item_beyond_the_buffers_are_errors() {
    let device = Device::open().unwrap().with_buffer_limit(32);
    let passes = [Pass { entry: "absent", width: 1 }];
    for source in ["fn", "alias State = f32; alias Output = f32;"] {
        assert!(matches!(device.compile(source, &passes), Err(Error::Shader(_))));
    }
    let outcome = device.stream(&compile(&device), items(), drop);
    assert_eq!(outcome, Err(Error::TooLarge { needed: 48, limit: 32 }));
}
