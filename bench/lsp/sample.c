/* A table of word counts, for a language server to work on. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1024, LONGEST_WORD = 64 };

struct entry {
    char word[LONGEST_WORD];
    unsigned long count;
    struct entry *next;
};

static struct entry *table[BUCKETS];

static unsigned hash(const char *word) {
    unsigned sum = 5381;
    while (*word) sum = sum * 33 + (unsigned char)*word++;
    return sum % BUCKETS;
}

/* Finds the entry of a word, and adds it if it is new. */
static struct entry *find(const char *word) {
    struct entry **slot = &table[hash(word)];
    while (*slot && strcmp((*slot)->word, word) != 0) slot = &(*slot)->next;
    if (!*slot && (*slot = calloc(1, sizeof **slot))) strcpy((*slot)->word, word);
    return *slot;
}

int main(void) {
    char word[LONGEST_WORD];
    while (scanf("%63s", word) == 1) {
        for (char *letter = word; *letter; letter++) *letter = (char)tolower(*letter);
        struct entry *entry = find(word);
        if (!entry) return EXIT_FAILURE;
        entry->count++;
    }
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
        for (struct entry *entry = table[bucket]; entry; entry = entry->next) {
            printf("%lu %s\n", entry->count, entry->word);
        }
    }
    return EXIT_SUCCESS;
}
