//! Collision rules, groups and named states.

use kin::{Error, NamedState, Srdf};

use crate::{assert_refused, assert_warned, branches, chain};

fn srdf(inner: &str) -> Result<Srdf, Error> {
    Srdf::from_xml(&format!("<robot name='any'>\n{inner}</robot>"))
}

fn group(members: &str) -> Result<Vec<String>, Error> {
    let others = "<group name='later'><joint name='feed'/><group name='arm'/></group>\
                  <virtual_joint name='bolts' type='fixed'/><virtual_joint name='wheels' type='planar'/>\
                  <passive_joint name='reach'/>";
    srdf(&format!("<group name='arm'>{members}</group>{others}"))?.group("arm", &branches())
}

#[test]
fn disabling_overrules_enabling_which_overrules_defaults() {
    let srdf = srdf(
        "<disable_collisions link1='l2' link2='l0' reason='Never'/>\
         <enable_collisions link1='l0' link2='l2'/><enable_collisions link1='l1' link2='l0'/>\
         <disable_default_collisions link='l0'/><disable_collisions link1='l1' link2='ghost'/>",
    )
    .unwrap();
    let model = chain(&[("fixed", ""); 3]);
    assert_eq!(srdf.disabled_pairs(&model), [("l0".into(), "l2".into()), ("l0".into(), "l3".into())]);
    assert!(srdf.is_disabled("l3", "l0") && !srdf.is_disabled("l0", "l1") && !srdf.is_disabled("l1", "l2"));
    assert_warned(&srdf.warnings(&model), "`ghost`");
}

#[test]
fn a_group_is_the_union_of_its_members_free_joints() {
    assert_eq!(group("<chain base_link='column' tip_link='nail'/>").unwrap(), ["wrist", "lift"]);
    assert_eq!(group("<link name='base'/><link name='column'/><joint name='bolts'/>").unwrap(), ["turn"]);
    assert_eq!(
        group("<group name='later'/><joint name='lift'/><link name='arm'/>").unwrap(),
        ["lift", "feed"]
    );
}

#[test]
fn a_group_that_does_not_fit_is_refused() {
    assert_refused(group("<joint name='elbow'/>"), &["group `arm`", "`elbow`"]);
    assert_refused(group("<link name='hand'/>"), &["group `arm`", "`hand`"]);
    assert_refused(group("<group name='legs'/>"), &["group `legs`", "\"later\""]);
    assert_refused(group("<joint name='wheels'/>"), &["planar joint `wheels`"]);
    assert_refused(group("<chain base_link='tray' tip_link='nail'/>"), &["`nail`", "`tray`"]);
    assert_refused(group("<chain base_link='tray'/>"), &["line 2", "group `arm`", "`tip_link`"]);
}

#[test]
fn named_states_keep_the_joints_of_one_freedom() {
    let text = "<group_state name='home' group='arm'>\
                <joint name='wheels' value='0 0 0'/><joint name='lift' value='0.5'/></group_state>";
    let home =
        NamedState { name: "home".into(), group: Some("arm".into()), positions: vec![("lift".into(), 0.5)] };
    assert_eq!(srdf(text).unwrap().states(), [home]);
    assert_eq!(srdf(&text.replace("group='arm'", "")).unwrap().states()[0].group, None);
    assert_refused(srdf(&text.replace("0.5", "up")), &["group_state `home`", "`up`"]);
}

#[test]
fn a_urdf_is_not_an_srdf() {
    assert_refused(Srdf::from_file("tests/data/branches.urdf"), &["branches.urdf:4", "not in an SRDF"]);
}
