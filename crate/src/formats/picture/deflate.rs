//! A zlib stream (RFC 1950 and 1951) for filtered pixels. The `png` crate's fastest compressor took a quarter of a
//! whole separation, mostly on mispredicted branches. Photographs have next to no repeats, so this one codes bytes
//! without branching, by a Huffman code fitted to each block, and looks only for long runs of zeros.

use simd_adler32::Adler32;

/// Four codes and seven pending bits must fit in a word.
const LONGEST_CODE: u32 = 14;
const END_OF_BLOCK: usize = 256;
/// The symbol for the longest match, and its length.
const RUN: usize = 285;
const RUN_BYTES: usize = 258;
const SYMBOLS: usize = RUN + 1;
/// The code is fitted to one byte in this many. It is prime, so that every plane is seen.
const SAMPLING: usize = 13;
/// Bytes coded in one call, since browsers switch to optimised WebAssembly only between calls.
const PIECE_BYTES: usize = 1 << 15;
/// The order in which a block's header lists the lengths of its code for lengths.
const HEADER_ORDER: [u8; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

/// For each symbol: its bits, first bit lowest, and how many there are.
type Code = [(u16, u16); SYMBOLS];

#[derive(Clone, Copy)]
struct Bits {
    /// Whole bytes written.
    at: usize,
    pending: u64,
    count: u32,
}

impl Bits {
    /// Always stores a whole word, and moves on by the bytes that are complete.
    #[inline(always)]
    fn put(&mut self, out: &mut [u8], bits: u64, count: u32) {
        self.pending |= bits << self.count;
        self.count += count;
        if let Some(word) = out[self.at..].first_chunk_mut() {
            *word = self.pending.to_le_bytes();
        }
        self.at += self.count as usize / 8;
        self.pending >>= self.count & !7;
        self.count &= 7;
    }

    #[inline(always)]
    fn symbol(&mut self, out: &mut [u8], (bits, count): (u16, u16)) {
        self.put(out, bits.into(), count.into());
    }
}

pub struct Deflater {
    bits: Bits,
    checksum: Adler32,
    out: Vec<u8>,
}

impl Default for Deflater {
    fn default() -> Self {
        let zlib_header = Bits { at: 0, pending: 0x0178, count: 16 };
        Self { bits: zlib_header, checksum: Adler32::new(), out: Vec::new() }
    }
}

impl Deflater {
    /// Compresses one block, and returns the next bytes of the stream.
    pub fn block(&mut self, data: &[u8], last: bool) -> &[u8] {
        self.checksum.write(data);
        self.out.resize(self.out.len().max(2 * data.len() + SYMBOLS), 0);
        let (out, bits, code) = (&mut self.out[..], &mut self.bits, fit_code(data));
        bits.at = 0;
        // A block with its own code, of 286 symbols and one distance. Their lengths follow, in four bits each.
        bits.put(
            out,
            u64::from(last) | 2 << 1 | (SYMBOLS as u64 - 257) << 3 | (HEADER_ORDER.len() as u64 - 4) << 13,
            17,
        );
        HEADER_ORDER.iter().for_each(|&length| bits.put(out, if length < 16 { 4 } else { 0 }, 3));
        for length in code.iter().map(|&(_, length)| length).chain([1]) {
            bits.symbol(out, (length.reverse_bits() >> 12, 4));
        }
        data.chunks(PIECE_BYTES).for_each(|piece| *bits = encode(piece, &code, *bits, out));
        bits.symbol(out, code[END_OF_BLOCK]);
        if last {
            bits.put(out, 0, (8 - bits.count) % 8);
            bits.put(out, self.checksum.finish().swap_bytes().into(), 32);
        }
        &out[..bits.at]
    }
}

#[inline(never)]
fn encode(mut data: &[u8], code: &Code, mut bits: Bits, out: &mut [u8]) -> Bits {
    let is_zero = |bytes: &[u8; 16]| u128::from_ne_bytes(*bytes) == 0;
    while let Some((next, rest)) = data.split_first_chunk::<16>() {
        let zeros =
            if is_zero(next) { 16 * data.as_chunks().0.iter().take_while(|it| is_zero(it)).count() } else { 16 };
        if zeros > RUN_BYTES {
            // One zero, then copies of the byte before. The code for that distance is a single zero bit.
            bits.symbol(out, code[0]);
            let runs = (zeros - 1) / RUN_BYTES;
            (0..runs).for_each(|_| bits.symbol(out, (code[RUN].0, code[RUN].1 + 1)));
            data = &data[1 + runs * RUN_BYTES..];
            continue;
        }
        for four in next.as_chunks::<4>().0 {
            let (mut joined, mut count) = (0, 0);
            for &byte in four {
                let (word, length) = code[usize::from(byte)];
                joined |= u64::from(word) << count;
                count += u32::from(length);
            }
            bits.put(out, joined, count);
        }
        data = rest;
    }
    data.iter().for_each(|&byte| bits.symbol(out, code[usize::from(byte)]));
    bits
}

/// A complete prefix code, near the best for this data, in which every byte has a word.
fn fit_code(data: &[u8]) -> Code {
    let mut weights = [0_u64; SYMBOLS];
    data.iter().step_by(SAMPLING).for_each(|&byte| weights[usize::from(byte)] += 1);
    weights[RUN] = weights[0] / RUN_BYTES as u64;
    let used = || (0..=END_OF_BLOCK).chain([RUN]);
    // A word of n bits takes up 2^-n of the space of codes. Each gets its share rounded down to a power of two, and
    // then the space left over goes to those that gain the most by it.
    let (space, total) = (1_u64 << LONGEST_CODE, weights.iter().sum::<u64>().max(1));
    let mut shares = [0_u64; SYMBOLS];
    used().for_each(|s| shares[s] = 1 << (1 + weights[s] * (space - SYMBOLS as u64) / total).ilog2());
    let mut spare = space - shares.iter().sum::<u64>();
    let gain = |s: usize, share: u64| ((weights[s] + 1) << LONGEST_CODE) >> share.ilog2();
    while let Some(s) = used().filter(|&s| shares[s] <= spare.min(space / 4)).max_by_key(|&s| gain(s, shares[s])) {
        spare -= shares[s];
        shares[s] *= 2;
    }
    // Deflate's canonical code: shorter words first, and symbols in order among those of one length.
    let (mut code, mut taken) = ([(0, 0); SYMBOLS], 0);
    for length in 1..=LONGEST_CODE {
        for s in used().filter(|&s| shares[s] == space >> length) {
            code[s] = (((taken << (16 - LONGEST_CODE)) as u16).reverse_bits(), length as u16);
            taken += shares[s];
        }
    }
    code
}
