// SPDX-License-Identifier: MIT
/*
 * Runs the lab's commands in a guest, one at a time, over a serial line.
 *
 * A frame is a letter, a 32-bit little-endian length and that many bytes.
 * From the PC:  I the next command's standard input, C a shell command.
 * To the PC:    R ready, O and E output, X the exit status in one byte.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

struct header {
	char kind;
	uint32_t size;
} __attribute__((packed));

static int line;

static void write_all(int fd, const char *data, size_t size)
{
	for (ssize_t done; size; data += done, size -= done) {
		done = write(fd, data, size);
		if (done < 0)
			err(1, "write");
	}
}

static void read_all(char *data, size_t size)
{
	for (ssize_t done; size; data += done, size -= done) {
		done = read(line, data, size);
		if (done <= 0)
			err(1, "read");
	}
}

static void send_frame(char kind, const char *data, size_t size)
{
	struct header header = { kind, size };

	write_all(line, (char *)&header, sizeof(header));
	write_all(line, data, size);
}

static bool forward(char kind, struct pollfd *pipe)
{
	char buffer[16384];
	ssize_t size;

	if (!(pipe->revents & POLLIN))
		return false;
	size = read(pipe->fd, buffer, sizeof(buffer));
	if (size > 0)
		send_frame(kind, buffer, size);
	return size > 0;
}

/* The status as a shell would give it */
static char exit_code(int status)
{
	if (WIFEXITED(status))
		return (char)WEXITSTATUS(status);
	return (char)(128 + WTERMSIG(status));
}

/* Ends when the shell does, even if something that it started holds the pipes open. */
static void run(const char *command, int input)
{
	int out[2], errors[2], status;
	struct pollfd fds[3];
	pid_t pid;

	if (pipe2(out, O_CLOEXEC) || pipe2(errors, O_CLOEXEC))
		err(1, "pipe");
	pid = fork();
	if (!pid) {
		setsid();
		dup2(input, 0);
		dup2(out[1], 1);
		dup2(errors[1], 2);
		execl("/bin/bash", "bash", "-c", command, NULL);
		_exit(127);
	}
	fds[0] = (struct pollfd){ out[0], POLLIN, 0 };
	fds[1] = (struct pollfd){ errors[0], POLLIN, 0 };
	fds[2] = (struct pollfd){ pidfd_open(pid, 0), POLLIN, 0 };
	for (bool more = true; more;) {
		poll(fds, 3, -1);
		more = forward('O', &fds[0]);
		more |= forward('E', &fds[1]) || !fds[2].revents;
	}
	waitpid(pid, &status, 0);
	send_frame('X', &(char){ exit_code(status) }, 1);
	for (int i = 0; i < 3; i++)
		close(fds[i].fd);
	close(out[1]);
	close(errors[1]);
}

int main(int argc, char **argv)
{
	int input = memfd_create("stdin", MFD_CLOEXEC);
	struct termios modes;

	line = argc == 2 ? open(argv[1], O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
	if (input < 0 || line < 0 || tcgetattr(line, &modes))
		err(1, "usage: agent SERIAL_LINE");
	cfmakeraw(&modes);
	modes.c_cflag |= CLOCAL;
	tcsetattr(line, TCSANOW, &modes);

	send_frame('R', "", 0);
	for (;;) {
		struct header header;
		char *payload;

		read_all((char *)&header, sizeof(header));
		payload = calloc(header.size + 1UL, 1);
		if (!payload)
			err(1, "calloc");
		read_all(payload, header.size);
		if (header.kind == 'C') {
			run(payload, input);
		} else if (!ftruncate(input, 0) && !lseek(input, 0, SEEK_SET)) {
			write_all(input, payload, header.size);
			lseek(input, 0, SEEK_SET);
		}
		free(payload);
	}
}
