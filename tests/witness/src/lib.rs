//! The witness: an OpenCL layer that sits between Kernelbind and the driver in tests.
//!
//! It keeps its own account of every driver object ([`ledger`]), fails calls on demand ([`faults`])
//! and misreports devices ([`disguise`]). Name it in `OPENCL_LAYERS`, load the same file into the
//! test, and drive it through [`control`]. It covers OpenCL 1.2 without graphics sharing, and
//! `clCreateProgramWithIL`, `clCreateCommandQueueWithProperties` and `clCreateBufferNV`.
#![cfg(target_os = "linux")]
#![allow(non_snake_case, reason = "OpenCL and JNI fix the names")]

mod cl;
mod control;
mod disguise;
mod faults;
mod hooks;
mod hub;
mod java;
mod layer;
mod ledger;
mod neighbour;
mod state;
