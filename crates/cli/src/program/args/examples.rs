//! The examples at the end of each command's help. A test runs them all in an empty folder.
//!
//! No example is wider than 80 characters, because a terminal of that width would break it in two.

pub const PROGRAM: &str = "\
Examples:
  swarlife watch glider                     # see a glider move; q quits
  swarlife watch                            # draw a pattern, run it, save it
  swarlife identify acorn                   # find out what a pattern becomes
  swarlife run gun -n 1000 -o later.rle     # advance a pattern and save it
  swarlife render gun -n 120 -o gun.gif     # make an animation
  swarlife run --soup --size 4096 -n 1000   # time a large random board
  swarlife bench -o report.html             # compare engines, in two minutes

run has two short forms for a file of your own. `swarlife < board.txt` prints
the next generation, and `swarlife board.txt 100` writes generation 100 to
out.txt.";

pub const RUN: &str = "\
Examples:
  swarlife run glider --size 12x8 -n 8 --to text
  swarlife run gosper-gun -n 2^30 -o far.mc
  swarlife run --soup --size 4096 -n 1000
  swarlife run --soup 0.3 --seed 7 --size 1920x1080 -n 2^10 -o board.pbm
  swarlife run --soup --size 512 --rule HighLife -n 5000 --json
  swarlife run --soup --size 512 --rule 345/2/4 -n 1000 -o star-wars.rle
  swarlife run --soup --size 200 --topology torus --until-cycle
  swarlife run --soup --size 2048 -n 1e4 --checkpoint run.swl --stats run.csv";

pub const WATCH: &str = "\
Without an input, watch starts with a blank world to draw on. Click with the
mouse, or move with the arrow keys and press Enter. Space runs the pattern,
s saves it, ? shows all the keys, and q quits.

Examples:
  swarlife watch glider
  swarlife watch
  swarlife watch --soup --size 1000 --topology torus";

pub const RENDER: &str = "\
Examples:
  swarlife render acorn -n 5206 --core -o ash.png
  swarlife render --soup --size 4096 -n 100 --crop 0,0,200x150 -o corner.png
  swarlife render --soup --size 120x80 -n 200 --every 2 -o soup.gif";

pub const IDENTIFY: &str = "\
Examples:
  swarlife identify acorn
  swarlife identify gosper-gun
  swarlife identify xq4_153 --json";

pub const CENSUS: &str = "\
A soup is a random pattern. For a census it lies on the infinite plane, unless
--topology is given.

Examples:
  swarlife census r-pentomino
  swarlife census --soup --size 16 --seeds 1..2000
  swarlife census --symmetry D8_1 --seeds 0..999 -o all.csv --save-soups rare
  swarlife census --soup --size 256 --topology torus";

pub const ENSEMBLE: &str = "\
Examples:
  swarlife ensemble --size 32 --seeds 1..10000 --until-cycle -o settling.csv
  swarlife ensemble --size 64 --seeds 1..99 --soup 0.2,0.5 -n 1e3 --plot a.svg
  swarlife ensemble --size 32 --seeds 1..256 --rule Life --rule Seeds -n 100
  swarlife ensemble --size 64 --seeds 1..99 --noise 0.01 -n 100 --stats a.csv";

pub const BENCH: &str = "\
To time your own program, add --peer 'mine=./life {pbm} {generations}'.
swarlife replaces {pbm} with a file that holds the board, and reads the final
population from what the program prints. The command can also have {rle} or
another format, {rule}, {topology}, {width}, {height} and {threads}.

Examples:
  swarlife bench -o report.html    # this takes a minute or two
  swarlife bench --soup --size 512 --engines dense,swar -o results.json
  swarlife bench --soup --size 512 --engines dense --sweep threads -o a.svg";

pub const REPORT: &str = "\
Examples:
  swarlife bench --soup --size 256 --engines dense,swar -o laptop.json
  swarlife report laptop.json -o report.html";

pub const VERIFY: &str = "\
To check a program, use --peer 'mine=./life {pbm} {generations} {output}'.
swarlife replaces {pbm} with a file that holds the board, and {output} with the
file to which the result must go.

Examples:
  swarlife verify    # this takes under a minute
  swarlife verify acorn -n 500 --engines sparse,hashlife --json";

pub const COMPLETIONS: &str = "Examples:\n  swarlife completions bash > swarlife.bash";

pub const MAN: &str = "Examples:\n  swarlife man > swarlife.1";
