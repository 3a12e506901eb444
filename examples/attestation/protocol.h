/* SPDX-License-Identifier: MIT */
/* What a measured program says to the measurer. */
#ifndef ATTESTATION_PROTOCOL_H
#define ATTESTATION_PROTOCOL_H

#define MEASURER_NAME "path-measurer"

/*
 * The measurer's only hypRPC function, so a program can add to its path and do nothing else. The
 * arguments are the call's sequence number, from 0, and a block's offset in the program.
 */
#define REPORT_BLOCK 0

/* A path starts at this block, and ends by reporting it. The ELF header is there, so no code is. */
#define OUTSIDE 0

#endif
