/* What `midstate hash -a sha1 --size 55 --raw` does to stdin, as a loop over OpenSSL's SHA1(). */
#include <openssl/sha.h>
#include <stdio.h>

int main(void)
{
    unsigned char record[55], digest[SHA_DIGEST_LENGTH];
    while (fread_unlocked(record, sizeof record, 1, stdin) == 1)
        fwrite_unlocked(SHA1(record, sizeof record, digest), sizeof digest, 1, stdout);
    return ferror(stdin) || fflush(stdout);
}
