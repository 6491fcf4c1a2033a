//! Listings whose pages are odd.

use futures_util::StreamExt;

use crate::account::{Account, Fault, limits, target};

async fn check(pages: &[(&[&'static str], Option<&'static str>)], expected: &str) {
    let (_, lifecycle) = Account::new(|world| {
        world.pages = pages.iter().map(|(names, next)| (names.to_vec(), *next)).collect();
        world.faults.insert(1, Fault::Refuse("ThrottlingException"));
    });
    let items = lifecycle.list(target(), None, &limits().stop);
    let names: Vec<_> =
        items.map(|item| item.map_or("error".to_owned(), |found| found.identifier.to_string())).collect().await;
    assert_eq!(names.join(" "), expected);
}

#[tokio::test(start_paused = true)]
async fn empty_pages_are_passed_and_repeats_dropped() {
    check(&[(&[], Some("1")), (&["a", "b"], Some("2")), (&[], Some("3")), (&["b", "c"], Some(""))], "a b c").await;
}

#[tokio::test(start_paused = true)]
async fn a_token_handed_back_ends_the_listing() {
    check(&[(&["a"], Some("1")), (&["b"], Some("1"))], "a b").await;
}

#[tokio::test(start_paused = true)]
async fn a_circle_of_pages_is_an_error() {
    check(&[(&["a"], Some("1")), (&["b"], Some("2")), (&["c"], Some("1"))], "a b c error").await;
}
