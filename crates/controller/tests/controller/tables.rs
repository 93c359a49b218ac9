//! CSV.

use controller::{Table, loose_name, rows_to_csv};

use super::*;

#[test]
fn a_table_reads_the_same_however_it_is_saved() {
    let expected = points(Format::Csv, "time,a,a.velocity\n0,0.5,1\n1.5,-2,0\n");
    for text in [
        "\u{feff}# by hand\r\ntime,a,a.velocity\r\n0,0.5,1\r\n1.5,-2,0",
        "sep=;\nTime;A;A.Velocity\n0;0,5;1\n1,5;-2;0\n",
        "Run 7, left cell\n\nt (s)\ta [rad]\tvel_a\n\t\t\n0\t5e-1\t1\n\n1.5\t\u{2212}2\t0\n",
        "a_vel, remark, \"a.position\", time,,\r1,first,\"0,5\",0,,\r0,,-2,\"1,5\",,\r",
        "time,a,a.velocity\n[s],-,[rad/s]\n0,0.5,1\n1.5,-2,0\n",
        "# time,a,a.velocity\n0,0.5,1\n# halfway\n1.5,-2,0\n",
        ",time,a,a.velocity,a.effort\n0,0,0.5,1,9\n1,1.5,-2,0,9\n",
    ] {
        assert_eq!(points(Format::Csv, text), expected, "{text:?}");
        assert_eq!(loose_name(&Recording::parse(Format::Csv, text).unwrap().joint_names.unwrap()[0]), "a");
    }
}

#[test]
fn what_is_wrong_or_ambiguous_is_named() {
    for (text, reason) in [
        ("", "no row of numbers"),
        ("0,1\n1,2\n", "line 1: the numbers need a header"),
        ("time,a\r\n0,1\r\n\r\n1,x\r\n", "line 4: column 2 (`a`): `x` is not"),
        ("time,a\n0,1\n1,nan\n", "`nan` is not a finite"),
        ("time,a\n0,1\n#REF!,2\n", "`#REF!` is not"),
        ("time,a,b\n0,1,1\n1,2\n", "line 3: column 3 (`b`): the cell is empty"),
        ("time,a\n0,1\n1,2,5\n", "3 cells for 2 columns"),
        ("time,a\n0,1\n0,2\n", "line 3: times must increase"),
        ("time,a\n1700000000,1\n", "count it from the start"),
        ("time;a\n0;1,250\n", "decimals or thousands"),
        ("time;a\n0.5;1,25\n", "has a point"),
        ("time (ms),a\n0,1\n", "units are not converted"),
        ("time,a [deg]\n0,1\n", "units are not converted"),
        ("time,a\ns,deg\n0,1\n", "units are not converted"),
        ("time,a,A\n0,1,1\n", "columns 2 and 3"),
        ("time,a,b,a.velocity\n0,1,1,0\n", "`b` is taken for a joint, but has no velocity"),
        ("time,a,a.acceleration\n0,1,0\n", "no velocities"),
        ("a,a.velocity\n0,1\n", "none called `time`"),
    ] {
        assert_refused(Format::Csv, text, reason);
    }
}

#[test]
fn names_stay_text_and_read_back() {
    let names = ["=1+1", "7", "mar1", "a,b", "q_1", "elbow"];
    let text = rows_to_csv("waypoint", &names, &[vec![0.5; 6]]);
    assert!(text.starts_with("waypoint,'=1+1,'7,'mar1,\"a,b\",q_1,elbow\n"), "{text}");
    let recording = Recording::parse(Format::Csv, &text).unwrap();
    assert_eq!(recording.joint_names.unwrap(), names);
    assert_eq!(recording.motion, Motion::Path(vec![vec![0.5; 6]]));
    let timed = points(Format::Csv, "time,q_1,q_1.velocity\n0,1,0\n");
    assert_eq!(points(Format::Csv, &timed.to_csv(&["q_1"])), timed);
}

#[test]
fn a_name_that_is_a_formula_stays_text_and_reads_back() {
    let names = ["=cmd()", "=sum(deg)", "@a[1]", "b;=c()", "d\t+e"];
    let text = rows_to_csv("waypoint", &names, &[vec![0.5; 5]]);
    let mut cells = text.split([',', ';', '\t']).map(|cell| cell.trim_start_matches('"'));
    assert!(!cells.any(|cell| cell.starts_with(['=', '+', '-', '@'])), "{text}");
    let read = Recording::parse(Format::Csv, &text).unwrap().joint_names.unwrap();
    assert_eq!(read[..3], names[..3]);
    assert!(read.iter().map(|name| loose_name(name)).eq(names.map(loose_name)), "{read:?}");
    let timed = points(Format::Csv, "time,a,a.velocity\n0,1,0\n");
    names.iter().for_each(|name| assert_eq!(points(Format::Csv, &timed.to_csv(&[name])), timed, "{name}"));
}

#[test]
fn a_table_needs_no_header() {
    let table = Table::parse("1;2,5\n\n3;4\n").unwrap();
    assert_eq!((table.header(), table.width(), table.lines()), (None, 2, &[1, 3][..]));
    assert_eq!(table.column(1).unwrap(), [2.5, 4.0]);
}

#[test]
fn remarks_may_outnumber_the_numbers() {
    for text in
        ["j,remark\n-1,a\n1,c\n", "j,remark\n-1,a\n# on\n1,\n", "Run;7\nj;what;why\n-1,0;a;b\n1;c;d\n"]
    {
        let motion = Recording::parse(Format::Csv, text).unwrap().motion;
        assert_eq!(motion, Motion::Path(vec![vec![-1.0], vec![1.0]]), "{text:?}");
    }
}

#[test]
fn a_bad_cell_does_not_make_a_header_of_a_row_of_two() {
    for (text, fault) in [
        ("0,n/a\n1,2\n", "line 1: column 2: `n/a` is not a finite number"),
        ("time,elbow\n0,n/a\n1,2\n", "line 2: column 2 (`elbow`): `n/a` is not a finite number"),
    ] {
        assert_eq!(Table::parse(text).unwrap().column(1).unwrap_err().to_string(), fault);
    }
}
