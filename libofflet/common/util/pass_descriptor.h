/* SPDX-License-Identifier: MIT */
/* A message on a Unix socket that may carry one descriptor. Both return as send() and recv() do. */
#ifndef UTIL_PASS_DESCRIPTOR_H
#define UTIL_PASS_DESCRIPTOR_H

#include <sys/types.h>

/* It never blocks, and raises no SIGPIPE. @fd may be -1. */
ssize_t send_with_descriptor(int socket, const void *bytes, size_t size, int fd);

/* *@fd is -1 if none came, or if this process may open no more. */
ssize_t receive_with_descriptor(int socket, void *bytes, size_t size, int *fd);

#endif
