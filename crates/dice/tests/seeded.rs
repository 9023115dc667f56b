//! The way from a key to faces, fixed for good. If one of these fails, recorded rolls no longer replay.
//!
//! The pinned faces come from a separate implementation of RFC 8439's block function, in Python.

use std::array;

use domesday_dice::SeededDice;

fn key_with(bytes: &[(usize, u8)]) -> [u8; 32] {
    let mut key = [0; 32];
    bytes.iter().for_each(|&(index, byte)| key[index] = byte);
    key
}

#[test]
fn the_words_are_the_keystream_of_rfc_8439() {
    // Appendix A.1, vectors 1 to 4; the fifth has a nonce.
    for (key, block, keystream) in [
        (
            key_with(&[]),
            0,
            "76b8e0ada0f13d90405d6ae55386bd28bdd219b8a08ded1aa836efcc8b770dc7\
             da41597c5157488d7724e03fb8d84a376a43b8f41518a11cc387b669b2ee6586",
        ),
        (
            key_with(&[]),
            1,
            "9f07e7be5551387a98ba977c732d080dcb0f29a048e3656912c6533e32ee7aed\
             29b721769ce64e43d57133b074d839d531ed1f28510afb45ace10a1f4b794d6f",
        ),
        (
            key_with(&[(31, 1)]),
            1,
            "3aeb5224ecf849929b9d828db1ced4dd832025e8018b8160b82284f3c949aa5a\
             8eca00bbb4a73bdad192b5c42f73f2fd4e273644c8b36125a64addeb006c13a0",
        ),
        (
            key_with(&[(1, 0xff)]),
            2,
            "72d54dfbf12ec44b362692df94137f328fea8da73990265ec1bbbea1ae9af0ca\
             13b25aa26cb4a648cb9b9d1be65b2c0924a66c54d545ec1b7374f4872e99f096",
        ),
    ] {
        let mut dice = SeededDice::new(key);
        // A power of two rejects no word.
        let bytes: Vec<u8> = (0..16 * (block + 1)).flat_map(|_| dice.draw(2).to_le_bytes()).collect();
        assert_eq!(hex::encode(&bytes[64 * block..]), keystream);
    }
}

#[test]
fn a_key_gives_these_faces() {
    let mut dice = SeededDice::new(array::from_fn(|index| index as u8));
    let faces = [4, 6, 8, 10, 12, 20, 100, 3, 1, 1_000_000].map(|sides| dice.roll(sides));
    assert_eq!(faces, [2, 6, 6, 7, 3, 1, 19, 3, 1, 222_435]);
    let later: Vec<u32> = (10..305).map(|_| dice.roll(20)).collect();
    assert_eq!(later[290..], [6, 7, 3, 16, 17]);
}

#[test]
fn a_word_past_the_last_whole_multiple_is_skipped() {
    // This keystream opens 4,294,174,929, 923,652,840, 3,149,315,609; a million sides take words under 4,294,000,000.
    let key = key_with(&[(0, 0x3a), (1, 0x39)]);
    assert_eq!(SeededDice::new(key).draw(2), 4_294_174_929);
    let mut dice = SeededDice::new(key);
    assert_eq!([dice.roll(1_000_000), dice.roll(1_000_000)], [652_841, 315_610]);
}
