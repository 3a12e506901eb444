// SPDX-License-Identifier: MIT
/*
 * usage: path-client [SEQUENCE BLOCK]...
 * Makes the calls that examples/attestation's hook never would.
 */
#include "../../examples/attestation/protocol.h"
#include "check.h"

int main(int argc, char **argv)
{
	struct hyp_client *client, *second;
	long result;

	CHECK(!hyp_client_open(MEASURER_NAME, &client));
	CHECK(hyp_client_open(MEASURER_NAME, &second) == -EACCES);
	for (int i = 1; i + 1 < argc; i += 2) {
		long sequence = strtol(argv[i], NULL, 0), block = strtol(argv[i + 1], NULL, 0);

		CHECK(!hyp_client_call(client, REPORT_BLOCK, sequence, block, 0, 0, &result));
	}
	return 0;
}
