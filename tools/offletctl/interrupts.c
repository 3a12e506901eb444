// SPDX-License-Identifier: MIT
#include "interrupts.h"

#include "common/util/util.h"

volatile sig_atomic_t interrupted;

static void (*on_interrupt)(void);
static volatile sig_atomic_t first_signal;
static unsigned int seconds_to_end; /* 0: as long as it takes */

static void handle_interrupt(int number)
{
	int saved = errno;

	/* The task has stopped by now, so a further Ctrl-C may end a process that is blocked. */
	if (interrupted && number == SIGINT)
		signal(SIGINT, SIG_DFL);
	if (!interrupted && seconds_to_end) {
		first_signal = number;
		alarm(seconds_to_end);
	}
	interrupted = true;
	if (on_interrupt)
		on_interrupt();
	errno = saved;
}

void catch_interrupts(void (*stop)(void))
{
	const struct sigaction action = { .sa_handler = handle_interrupt, .sa_flags = SA_RESTART };
	struct sigaction hangup;

	on_interrupt = stop;
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	/* Under nohup it is ignored, and has to stay so. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
	signal(SIGPIPE, SIG_IGN);
}

static void die_of_first_signal(int unused)
{
	signal(first_signal, SIG_DFL);
	raise(first_signal);
	/* A container's first process is immune to signals that it doesn't handle. */
	_exit(128 + first_signal);
}

void catch_interrupts_for(unsigned int seconds, void (*stop)(void))
{
	seconds_to_end = seconds;
	signal(SIGALRM, die_of_first_signal);
	catch_interrupts(stop);
}
