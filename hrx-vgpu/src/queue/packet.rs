//! The 64-byte packets of HSA's Architected Queuing Language.

pub(super) const PACKET_BYTES: u64 = 64;
/// The type of a slot that holds no packet. A type is the first byte of the header.
pub(super) const TYPE_INVALID: u8 = 1;

const TYPE_VENDOR: u8 = 0;
const TYPE_DISPATCH: u8 = 2;
const TYPE_BARRIER_AND: u8 = 3;
const TYPE_BARRIER_OR: u8 = 5;
const VENDOR_PM4: u8 = 1;

pub(super) struct Packet {
    pub(super) work: Work,
    /// The signal to count down afterwards, or 0.
    pub(super) completion: u64,
}

pub(super) enum Work {
    Dispatch(Dispatch),
    /// Waits until all of the signals are zero, or with `any` one of them.
    Barrier {
        signals: Vec<u64>,
        any: bool,
    },
    /// Runs this many words of the command processor's own language.
    Pm4 {
        address: u64,
        words: u64,
    },
    Unknown(String),
}

pub(super) struct Dispatch {
    pub(super) header: u32,
    pub(super) dimensions: u32,
    pub(super) workgroup: [u32; 3],
    /// In work-items.
    pub(super) grid: [u32; 3],
    pub(super) private_bytes: u32,
    pub(super) shared_bytes: u32,
    pub(super) kernel: u64,
    pub(super) arguments: u64,
}

impl Packet {
    pub(super) fn decode(bytes: &[u8; PACKET_BYTES as usize]) -> Self {
        let half = |at: usize| u32::from(u16::from_le_bytes(bytes.as_chunks().0[at / 2]));
        let word = |at: usize| u32::from_le_bytes(bytes.as_chunks().0[at / 4]);
        let long = |at: usize| u64::from_le_bytes(bytes.as_chunks().0[at / 8]);
        let work = match (bytes[0], bytes[2]) {
            (TYPE_DISPATCH, _) => Work::Dispatch(Dispatch {
                header: half(0),
                dimensions: half(2) & 3,
                workgroup: [half(4), half(6), half(8)],
                grid: [word(12), word(16), word(20)],
                private_bytes: word(24),
                shared_bytes: word(28),
                kernel: long(32),
                arguments: long(40),
            }),
            (kind @ (TYPE_BARRIER_AND | TYPE_BARRIER_OR), _) => Work::Barrier {
                signals: (1..=5)
                    .map(|slot| long(8 * slot))
                    .filter(|&signal| signal != 0)
                    .collect(),
                any: kind == TYPE_BARRIER_OR,
            },
            // It holds one command, a jump to the others.
            (TYPE_VENDOR, VENDOR_PM4) => Work::Pm4 {
                address: long(8) & 0xffff_ffff_fffc,
                words: (word(16) & 0xf_ffff).into(),
            },
            (TYPE_VENDOR, format) => Work::Unknown(format!("AMD's own packets of format {format}")),
            (kind, _) => Work::Unknown(format!("packets of type {kind}")),
        };
        Self {
            work,
            completion: long(56),
        }
    }
}
