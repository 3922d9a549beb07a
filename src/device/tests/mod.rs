//! The device against the fake back end, which runs commands in any order that barriers and semaphores allow.

mod fixture;
mod ordering;
mod queue;
mod seeded;
