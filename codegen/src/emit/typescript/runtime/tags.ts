/**
 * The strings of printable ASCII that are not among `Known`: the tag of a union's catch-all variant.
 *
 * With `string` there, no test of the tag could rule the catch-all out, and TypeScript cannot subtract from
 * `string`. So this lists the ways to differ from every known tag: to stop early, to go on with another letter
 * after one of `Starts`, or to contain a character that none of them has.
 */
export type OtherThan<Known extends string, Starts extends string = Prefixes<Known>> =
  | Exclude<Starts, Known>
  | `${Exclude<`${Starts}${Characters<Known>}`, Prefixes<Known>>}${string}`
  | `${string}${Exclude<Printable, Characters<Known>>}${string}`;

type Prefixes<Text, Start extends string = "", Found = never> = Text extends `${infer Head}${infer Tail}`
  ? Prefixes<Tail, `${Start}${Head}`, Found | Start>
  : Found | Start;

type Characters<Text, Found = never> = Text extends `${infer Head}${infer Tail}`
  ? Characters<Tail, Found | Head>
  : Found;

type Letter = Characters<"abcdefghijklmnopqrstuvwxyz">;

type Printable = Letter | Uppercase<Letter> | Characters<"0123456789 !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~">;
