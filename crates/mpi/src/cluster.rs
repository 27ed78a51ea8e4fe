//! Wraps all the calls to MPI. Most methods are collective, so every rank must call them in the
//! same order.

use anyhow::{Result, anyhow};
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Root, Source};
use serde::Serialize;
use serde::de::DeserializeOwned;
use swarlife_core::Border;
use swarlife_runner::signals::{self, Signal};
use twox_hash::XxHash3_64;

/// The MPI process (rank) that runs the job and gives orders to the others.
pub const LEADER: usize = 0;
/// The most words in one message. MPI counts in 32 bits, so longer data is sent in pieces that are
/// far below that limit.
const MOST_WORDS_A_MESSAGE: usize = 1 << 20;
/// The tag of an MPI message that carries edge rows to the process above. Two processes on a torus
/// are each other's neighbours both ways, so such messages are tagged with their direction.
const UPWARDS: i32 = 1;
const DOWNWARDS: i32 = 2;
const ROWS: i32 = 3;

/// This process's view of the MPI job.
pub struct Cluster {
    world: SimpleCommunicator,
    /// The communicator of the MPI processes on this machine.
    machine: SimpleCommunicator,
    pub rank: usize,
    pub size: usize,
    /// The numbers (ranks) of the MPI processes on this machine.
    pub nearby: Vec<usize>,
    /// How many MPI processes, this one included, are bound to the same cores.
    pub sharing_cores: usize,
}

impl Cluster {
    pub fn new(world: SimpleCommunicator) -> Self {
        let (rank, size, machine) =
            (world.rank() as usize, world.size() as usize, world.split_shared(0));
        let mut nearby = vec![0; machine.size() as usize];
        machine.all_gather_into(&rank, &mut nearby[..]);
        let mut cluster = Self { world, machine, rank, size, nearby, sharing_cores: 0 };
        cluster.sharing_cores = cluster.count_nearby_with(&crate::binding::allowed_cores("self"));
        cluster
    }

    /// Returns how many MPI processes on this machine, this one included, pass the same `text`.
    pub fn count_nearby_with(&self, text: &str) -> usize {
        let own = XxHash3_64::oneshot(text.as_bytes());
        let mut all = vec![0; self.nearby.len()];
        self.machine.all_gather_into(&own, &mut all[..]);
        all.into_iter().filter(|&other| other == own).count()
    }

    pub fn is_leader(&self) -> bool {
        self.rank == LEADER
    }

    /// Returns the `value` of MPI process `sender` on every process. Only the sender needs to pass
    /// one.
    pub fn broadcast<T: Serialize + DeserializeOwned>(
        &self,
        sender: usize,
        value: Option<&T>,
    ) -> T {
        const SAME_PROGRAM: &str = "every rank runs the same release";
        let mut bytes = serde_json::to_vec(&value).expect(SAME_PROGRAM);
        let (root, mut length) = (self.world.process_at_rank(sender as i32), bytes.len() as u64);
        root.broadcast_into(&mut length);
        bytes.resize(length as usize, 0);
        bytes.chunks_mut(8 * MOST_WORDS_A_MESSAGE).for_each(|piece| root.broadcast_into(piece));
        serde_json::from_slice(&bytes).expect(SAME_PROGRAM)
    }

    /// Returns `outcome` if every MPI process has succeeded. Otherwise all fail with the error of
    /// the lowest-numbered one that failed. A signal that any process has received is passed on to
    /// process 0.
    pub fn agree<T>(&self, outcome: Result<T>) -> Result<T> {
        let failure = if outcome.is_err() { self.size - self.rank } else { 0 };
        let own = [failure as u64, signals::received().map_or(0, |signal| signal.0.into())];
        let mut most = [0u64; 2];
        self.world.all_reduce_into(&own[..], &mut most[..], SystemOperation::max());
        if most[1] != 0 {
            signals::adopt(Signal(most[1] as u8));
        }
        if most[0] == 0 {
            return outcome;
        }
        let first = self.size - most[0] as usize;
        let message = outcome.as_ref().err().map(|error| self.attribute(error));
        let message = self.broadcast(first, message.as_ref());
        // The leader's own error reads as it would from one process.
        match outcome {
            Err(error) if first == LEADER => Err(error),
            _ => Err(anyhow!(message)),
        }
    }

    /// Makes all MPI processes fail if one has, as [`Cluster::agree`] does, but names the process
    /// even in an error of process 0. That suits a failure of one process's hardware.
    pub fn agree_naming_any_rank<T>(&self, outcome: swarlife_core::Result<T>) -> Result<T> {
        self.agree(outcome.map_err(|error| {
            if self.is_leader() { anyhow!(self.attribute(&error.into())) } else { error.into() }
        }))
    }

    /// Returns the message of an error, with this MPI process's number and machine before it.
    fn attribute(&self, error: &anyhow::Error) -> String {
        let host = mpi::environment::processor_name().unwrap_or_default();
        format!(
            "rank {} on {host}: {}",
            self.rank,
            swarlife_runner::report::advice::describe(error)
        )
    }

    /// Returns the element-wise sums of `own` over all MPI processes.
    pub fn sum(&self, own: &[u64]) -> Vec<u128> {
        // The low and high 32 bits are summed apart, so that neither sum can overflow.
        let halves: Vec<u64> =
            own.iter().flat_map(|number| [number >> 32, number & 0xFFFF_FFFF]).collect();
        let mut sums = vec![0u64; halves.len()];
        for (own, sums) in
            halves.chunks(MOST_WORDS_A_MESSAGE).zip(sums.chunks_mut(MOST_WORDS_A_MESSAGE))
        {
            self.world.all_reduce_into(own, sums, SystemOperation::sum());
        }
        sums.chunks(2).map(|sum| (u128::from(sum[0]) << 32) + u128::from(sum[1])).collect()
    }

    /// Exchanges edge rows with the MPI processes that hold the rows above and below. All four
    /// transfers are under way at once, so no order of processes can deadlock.
    pub fn exchange(&self, borders: [Border<'_>; 2], neighbours: [usize; 2]) {
        mpi::request::scope(|scope| {
            let mut requests = Vec::new();
            let tags = [(UPWARDS, DOWNWARDS), (DOWNWARDS, UPWARDS)];
            for ((border, neighbour), (out, back)) in borders.into_iter().zip(neighbours).zip(tags)
            {
                let neighbour = self.world.process_at_rank(neighbour as i32);
                for piece in border.incoming.chunks_mut(MOST_WORDS_A_MESSAGE) {
                    requests.push(neighbour.immediate_receive_into_with_tag(scope, piece, back));
                }
                for piece in border.outgoing.chunks(MOST_WORDS_A_MESSAGE) {
                    requests.push(neighbour.immediate_send_with_tag(scope, piece, out));
                }
            }
            requests.into_iter().for_each(|request| request.wait_without_status());
        });
    }

    /// Sends the numbered byte strings `own` of MPI process `sender` to process 0. Returns them
    /// there, and `None` on every other process.
    pub fn bring_to_leader(
        &self,
        sender: usize,
        own: &[(u64, Vec<u8>)],
    ) -> Option<Vec<(u64, Vec<u8>)>> {
        let [leader, other] = [LEADER, sender].map(|rank| self.world.process_at_rank(rank as i32));
        let receive = |_| (other.receive_with_tag(ROWS).0, other.receive_vec_with_tag(ROWS).0);
        match (self.is_leader(), self.rank == sender) {
            (true, true) => Some(own.to_vec()),
            (true, false) => Some(own.iter().map(receive).collect()),
            (false, is_sender) => {
                for (number, bytes) in own.iter().filter(|_| is_sender) {
                    leader.send_with_tag(number, ROWS);
                    leader.send_with_tag(&bytes[..], ROWS);
                }
                None
            }
        }
    }

    pub fn send_to_leader(&self, words: &[u64]) {
        let leader = self.world.process_at_rank(LEADER as i32);
        words.chunks(MOST_WORDS_A_MESSAGE).for_each(|piece| leader.send_with_tag(piece, ROWS));
    }

    pub fn receive(&self, sender: usize, words: &mut [u64]) {
        for piece in words.chunks_mut(MOST_WORDS_A_MESSAGE) {
            self.world.process_at_rank(sender as i32).receive_into_with_tag(piece, ROWS);
        }
    }
}
