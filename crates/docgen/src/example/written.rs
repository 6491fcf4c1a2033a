//! The examples in `data/examples`. Its `.tf` files are one module, so each block is written once.

use std::sync::LazyLock;

const FILES: [&str; 7] = [
    include_str!("../../../../data/examples/access.tf"),
    include_str!("../../../../data/examples/compute.tf"),
    include_str!("../../../../data/examples/edge.tf"),
    include_str!("../../../../data/examples/events.tf"),
    include_str!("../../../../data/examples/functions.tf"),
    include_str!("../../../../data/examples/network.tf"),
    include_str!("../../../../data/examples/storage.tf"),
];

/// A top-level block, with the comment above it.
#[derive(Default)]
struct Block {
    /// As an expression names it: `awscc_ec2_vpc.example` or `data.awscc_region.current`.
    address: String,
    /// The block that needs this one and cannot name it, as a distribution needs its bucket's policy.
    shown_with: Option<String>,
    text: String,
}

static BLOCKS: LazyLock<Vec<Block>> = LazyLock::new(|| FILES.into_iter().flat_map(blocks).collect());

/// The written example of a resource type: its block called `example`, and then all that this needs.
pub fn written(name: &str) -> Option<String> {
    let address = format!("{name}.example");
    let mut shown = vec![BLOCKS.iter().find(|block| block.address == address)?];
    let mut next = 0;
    while let Some(user) = shown.get(next) {
        let is_new = |block: &&Block| shown.iter().all(|it| it.address != block.address);
        let needed: Vec<_> = BLOCKS.iter().filter(|block| user.needs(block)).filter(is_new).collect();
        shown.extend(needed);
        next += 1;
    }
    Some(shown.iter().map(|block| block.text.as_str()).collect::<Vec<_>>().join("\n"))
}

impl Block {
    fn needs(&self, other: &Self) -> bool {
        let mut rests = self.text.split(&other.address).skip(1);
        other.shown_with.as_ref() == Some(&self.address)
            || rests.any(|rest| !rest.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_'))
    }
}

/// The files are laid out by `fmt`, so only a block's first and last lines start at the margin.
fn blocks(file: &str) -> Vec<Block> {
    let (mut blocks, mut block) = (Vec::new(), Block::default());
    for line in file.lines() {
        if line.is_empty() && block.address.is_empty() {
            block.text.clear();
            continue;
        }
        if let Some(rest) = line.strip_prefix("# Shown with ") {
            block.shown_with = Some(rest.trim_end_matches('.').into());
            continue;
        }
        block.text += &format!("{line}\n");
        match line.split('"').collect::<Vec<_>>()[..] {
            ["resource ", kind, _, name, ..] => block.address = format!("{kind}.{name}"),
            ["data ", kind, _, name, ..] => block.address = format!("data.{kind}.{name}"),
            _ => {}
        }
        if line.ends_with('}') && !line.starts_with([' ', '#']) {
            blocks.push(std::mem::take(&mut block));
        }
    }
    blocks
}
