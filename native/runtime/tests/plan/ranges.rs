//! The range and the work-groups that the driver is given.

use crate::case::Machine::*;
use crate::case::*;
use crate::seeded::Seeded;
use kernelbind_runtime::{Quirk, Range};
use std::collections::BTreeSet;

fn grouped(global: &[u64], local: [u64; 3]) -> Case {
    Case::on(Discrete, Range { local: Some(local), ..range(global) })
}

fn grid(case: Case) -> Range {
    case.runs()[0].grid
}

#[test]
fn a_local_size_that_cannot_run_is_refused() {
    grouped(&[100], [64, 1, 1]).is_refused("100 is no multiple of the local size 64");
    grouped(&[64, 64], [32, 16, 1]).is_refused("512 items, and this kernel runs 256 at most");
    grouped(&[1, 1, 128], [1, 1, 128]).is_refused("128 in dimension 2");
    grouped(&[64], [32, 1, 1])
        .but(|it| it.kernel.required_local = [64, 1, 1])
        .is_refused("requires 64x1x1");
    assert!(grouped(&[0], [512, 1, 1]).runs().is_empty());
}

#[test]
fn a_limit_that_the_driver_understates_is_not_enforced() {
    let with =
        |items, quirk| grouped(&[4096], [items, 1, 1]).but(|it| it.device.quirks.push(quirk));
    with(1024, Quirk::UnderstatesKernelGroups).plan();
    with(2048, Quirk::UnderstatesKernelGroups).is_refused("1024 at most");
    with(256, Quirk::UnderstatesDeviceGroups).but(|it| it.device.max_work_group_size = 64).plan();
    with(512, Quirk::UnderstatesDeviceGroups).is_refused("256 at most");
}

#[test]
fn a_missing_local_size_is_the_required_one_or_the_drivers() {
    let case = || Case::on(Discrete, Range::of(96));
    assert_eq!(grid(case()), Range::of(96));
    assert_eq!(
        grid(case().but(|it| it.kernel.required_local = [32, 1, 1])).local,
        Some([32, 1, 1])
    );
}

#[test]
fn a_range_is_rounded_up_to_whole_work_groups() {
    let rounded = |case: Case| grid(case.but(|it| it.launch().range.rounded_up = true)).global;
    assert_eq!(rounded(grouped(&[100], [32, 1, 1])), [128, 1, 1]);
    assert_eq!(rounded(Case::on(Discrete, range(&[65]))), [128, 1, 1]);
    assert_eq!(rounded(Case::on(Discrete, range(&[17, 17]))), [32, 24, 1]);
    let narrow = Case::on(Discrete, range(&[17, 17])).but(|it| it.kernel.max_work_group_size = 32);
    assert_eq!(rounded(narrow), [32, 18, 1]);
}

#[test]
fn a_driver_that_compiles_each_local_size_is_given_few_and_valid_ones() {
    let (mut random, mut seen) = (Seeded::new(1), BTreeSet::new());
    for _ in 0..3000 {
        let sizes: Vec<_> = (0..=random.below(3)).map(|_| 1 + random.below(1500)).collect();
        let sizes =
            if let [items] = sizes[..] { vec![items * (1 + random.below(999))] } else { sizes };
        let Range { global, local, .. } = grid(Case::on(Cpu, range(&sizes)));
        let local = local.unwrap();
        assert!((0..3).all(|d| global[d].is_multiple_of(local[d])), "{local:?} in {global:?}");
        assert!(local.iter().product::<u64>() <= 256 && local[2] <= 64, "{local:?}");
        seen.extend((sizes.len() == 1).then_some(local));
    }
    assert!(seen.len() <= 36, "{seen:?}");
}

#[test]
fn an_offset_that_the_driver_would_cut_short_is_refused() {
    for d in 0..3 {
        let at = |machine, offset| {
            Case::on(machine, range(&[8; 3])).but(|it| it.launch().range.offset[d] = offset)
        };
        assert_eq!(grid(at(Discrete, (1 << 31) - 1)).offset[d], (1 << 31) - 1);
        at(Discrete, 1 << 31).is_refused("pass the offset as an argument");
        assert_eq!(grid(at(Cpu, 1 << 40)).offset[d], 1 << 40);
    }
}

#[test]
fn more_work_groups_than_the_driver_can_number_are_refused() {
    let groups =
        |count: u64| Case::on(Cpu, Range { local: Some([2, 1, 1]), ..Range::of(2 * count) });
    groups((1 << 32) - 1).plan();
    groups(1 << 32).is_refused("4294967296 work-groups");
}

#[test]
fn a_size_that_the_driver_would_misreport_is_told_by_a_wrapper() {
    let of = |machine, items| Case::on(machine, Range::of(items));
    let wraps = |machine, size| of(machine, size).plan().wrapper.is_some();
    assert!(!wraps(Discrete, (1 << 32) - 1) && !wraps(Cpu, 1 << 32));
    assert!(wraps(Discrete, 1 << 32));
    assert_eq!(crate::pieces::carried(&grid(of(Discrete, 5 << 32)), 1), ([0; 3], 5 << 32));
    of(Discrete, 1 << 32)
        .but(|it| it.avoid.wrapper = Some("it is a binary"))
        .is_refused("since it is a binary");
}
