/* SPDX-License-Identifier: MIT */
/* For the verbs that act only on whole circuits. */
#ifndef CLIENT_WHOLE_CIRCUIT_H
#define CLIENT_WHOLE_CIRCUIT_H

/*
 * Fails if @word names a circuit's member. To take it for the circuit would start, change or
 * release more of a machine than was asked for.
 */
int whole_circuit_check(const char *verb, const char *word);

#endif
