#include "pipeline/interruption.h"

#include <semaphore.h>

#include <csignal>

namespace lochan::pipeline {
namespace {

/// One of the few things that a signal's handler may touch.
sem_t interrupted;

void set_stop_handlers(void (*handler)(int)) {
    for (const int number : {SIGINT, SIGTERM}) std::signal(number, handler);
}

void on_stop_signal(int /*number*/) {
    set_stop_handlers(SIG_DFL);
    sem_post(&interrupted);
}

}  // namespace

Interruption::Interruption() {
    sem_init(&interrupted, 0, 0);
    waiter_ = std::thread([this] {
        while (sem_wait(&interrupted) != 0) {
        }
        stop_.request_stop();
    });
    set_stop_handlers(on_stop_signal);
}

Interruption::~Interruption() {
    on_stop_signal(0);
    waiter_.join();
}

}  // namespace lochan::pipeline
