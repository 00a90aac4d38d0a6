//! The jobs that one call has offered and not yet collected.

use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;
use tokio::sync::Notify;

const MAX_JOBS: usize = 128;
/// Of a job, and of a result.
const MAX_BYTES: usize = 128 << 10;

#[derive(Default)]
pub struct Jobs {
    queue: Mutex<Queue>,
    offered: Notify,
    ended: Notify,
}

/// Jobs are begun in order, so all of `begun` are older than all of `waiting`.
#[derive(Default)]
struct Queue {
    /// How many have left `begun`.
    collected: usize,
    begun: VecDeque<Progress>,
    waiting: VecDeque<String>,
}

enum Progress {
    Running,
    Ended(Option<Vec<u8>>),
}

/// A job that an instance is at. Dropping it ends the job.
pub struct Claim {
    jobs: Arc<Jobs>,
    number: usize,
    result: Option<Vec<u8>>,
}

impl Jobs {
    /// Gives how many are waiting now, unless it is over a limit.
    pub fn offer(&self, job: String) -> Option<usize> {
        let mut queue = self.queue.lock();
        if queue.begun.len() + queue.waiting.len() == MAX_JOBS || job.len() > MAX_BYTES {
            return None;
        }
        queue.waiting.push_back(job);
        self.offered.notify_one();
        Some(queue.waiting.len())
    }

    pub async fn take(self: &Arc<Self>) -> (String, Claim) {
        loop {
            if let Some(taken) = self.take_if(|_| true) {
                return taken;
            }
            self.offered.notified().await;
        }
    }

    /// Gives a job only if [`collect`](Self::collect) would wait.
    pub fn take_meanwhile(self: &Arc<Self>) -> Option<(String, Claim)> {
        self.take_if(Queue::is_held_up)
    }

    fn take_if(self: &Arc<Self>, condition: fn(&Queue) -> bool) -> Option<(String, Claim)> {
        let mut queue = self.queue.lock();
        let job = condition(&queue).then(|| queue.waiting.pop_front())??;
        let number = queue.collected + queue.begun.len();
        queue.begun.push_back(Progress::Running);
        Some((job, Claim { jobs: self.clone(), number, result: None }))
    }

    pub async fn collect(&self) -> Option<Vec<u8>> {
        loop {
            if let Some(result) = self.queue.lock().try_collect() {
                return result;
            }
            self.ended.notified().await;
        }
    }
}

impl Queue {
    fn is_held_up(&self) -> bool {
        matches!(self.begun.front(), Some(Progress::Running))
    }

    fn try_collect(&mut self) -> Option<Option<Vec<u8>>> {
        if self.is_held_up() {
            return None;
        }
        let Some(Progress::Ended(result)) = self.begun.pop_front() else {
            self.waiting.pop_front();
            return Some(None);
        };
        self.collected += 1;
        Some(result)
    }
}

impl Claim {
    pub fn finish(mut self, result: Vec<u8>) {
        self.result = (result.len() <= MAX_BYTES).then_some(result);
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut queue = self.jobs.queue.lock();
        let index = self.number - queue.collected;
        queue.begun[index] = Progress::Ended(self.result.take());
        self.jobs.ended.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use futures::FutureExt;

    #[test]
    fn results_come_in_the_order_of_their_jobs() {
        let jobs = Arc::new(Jobs::default());
        let collect = || jobs.collect().now_or_never();
        for (waiting, job) in (1..).zip(["a", "b", "c", "d", "e"]) {
            assert_eq!(jobs.offer(job.into()), Some(waiting));
        }
        assert!(jobs.take_meanwhile().is_none());
        assert_eq!(collect(), Some(None));

        let (slow, quick) = (jobs.take().now_or_never().unwrap(), jobs.take_meanwhile().unwrap());
        assert_eq!((&*slow.0, &*quick.0), ("b", "c"));
        quick.1.finish(vec![3]);
        drop(jobs.take_meanwhile());
        assert_eq!(collect(), None);
        slow.1.finish(vec![2]);
        assert_eq!([collect(), collect()], [Some(Some(vec![2])), Some(Some(vec![3]))]);
        jobs.take().now_or_never().unwrap().1.finish(vec![5]);
        assert_eq!(
            [collect(), collect(), collect()],
            [Some(None), Some(Some(vec![5])), Some(None)]
        );
    }

    #[test]
    fn jobs_and_results_reach_their_limits_and_no_further() {
        let jobs = Arc::new(Jobs::default());
        assert_eq!(jobs.offer("x".repeat(131_073)), None);
        assert_eq!((0..999).map_while(|_| jobs.offer("x".repeat(131_072))).count(), 128);
        for (bytes, is_kept) in [(131_072, true), (131_073, false)] {
            jobs.take().now_or_never().unwrap().1.finish(vec![0; bytes]);
            assert_eq!(jobs.offer(String::new()), None);
            assert_eq!(jobs.collect().now_or_never().unwrap().is_some(), is_kept);
            assert!(jobs.offer(String::new()).is_some());
        }
    }
}
