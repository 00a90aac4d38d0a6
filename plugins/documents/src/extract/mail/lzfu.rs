//! Unpacks the RTF in an Outlook message, after [MS-OXRTFCP].

use crate::extract::offsets::Offsets;

const WINDOW: usize = 4096;
const MAX_UNPACKED: usize = 64 << 20;
/// The format counts on this being in the window at the start.
const PRELUDE: &[u8; 207] =
    b"{\\rtf1\\ansi\\mac\\deff0\\deftab720{\\fonttbl;}{\\f0\\fnil \\froman \
    \\fswiss \\fmodern \\fscript \\fdecor MS Sans SerifSymbolArialTimes New RomanCourier\
    {\\colortbl\\red0\\green0\\blue0\r\n\\par \\pard\\plain\\f0\\fs20\\b\\i\\u\\tab\\tx";

/// As much as can be made of it.
pub fn unpack(stream: &[u8]) -> Vec<u8> {
    let mut rest = stream.tail(16);
    if stream.part(8, 4) != b"LZFu" {
        return rest.to_vec();
    }
    let mut all = PRELUDE.to_vec();
    'groups: while let Some(&flags) = rest.split_off_first().filter(|_| all.len() < MAX_UNPACKED) {
        for is_copy in (0..8).map(|bit| flags >> bit & 1 == 1) {
            match rest.split_off(..1 + usize::from(is_copy)) {
                Some(&[byte]) => all.push(byte),
                Some(&[high, low]) => {
                    let offset = usize::from(high) << 4 | usize::from(low >> 4);
                    let distance = (all.len() + WINDOW - offset) % WINDOW;
                    if distance == 0 || distance > all.len() {
                        break 'groups;
                    }
                    (0..2 + (low & 0xF)).for_each(|_| all.push(all[all.len() - distance]));
                }
                _ => break 'groups,
            }
        }
    }
    all.drain(..PRELUDE.len());
    all
}

#[test]
fn the_example_of_the_specification_unpacks() {
    let packed =
        b"\x2d\0\0\0\x2b\0\0\0LZFu\xf1\xc5\xc7\xa7\x03\0\x0a\0rcpg125B2\x0a\xf3 hel\x09\0 bw\
        \x05\xb0ld}\x0a\x80\x0f\xa0";
    assert_eq!(unpack(packed), b"{\\rtf1\\ansi\\ansicpg1252\\pard hello world}\r\n");
}
