//! Circuits for popular rules, as `tools/circuit-search` printed them.
//!
//! The individual gates have no meaning. The tests prove each circuit on all of its inputs.

use super::{Circuit, CircuitJob, Line, Logic};
use crate::Rule;

/// Defines a circuit type for each `Name "rule" { body }`, along with `BUILT_IN_RULES` and
/// `try_run`.
///
/// Each body returns the next state of the cell `me`, which is the centre of line `b` or line `c`.
/// The cell's third line is `a`.
macro_rules! circuits {
    (|$a:ident, $b:ident, $c:ident, $me:ident| $($name:ident $rule:literal $body:block)*) => {
        /// The rules that have a logic circuit of their own in this module, in their canonical
        /// spelling.
        pub(crate) const BUILT_IN_RULES: &[&str] = &[$($rule),*];

        /// Runs `job` with this module's logic circuit for `rule`. Returns the job as `Err` if
        /// there is none.
        pub(super) fn try_run<W: Logic, J: CircuitJob<W>>(rule: Rule, job: J) -> Result<J::Output, J> {
            match rule.to_string().as_str() {
                $($rule => Ok(job.run($name)),)*
                _ => Err(job),
            }
        }

        $(
            #[derive(Clone, Copy)]
            struct $name;

            impl<W: Logic> Circuit<W> for $name {
                #[inline(always)]
                #[allow(unused_variables, reason = "some rules ignore the cell's own state")]
                fn first(&mut self, $a: Line<W>, $b: Line<W>, $c: Line<W>, $me: W) -> W $body
            }
        )*
    };
}

circuits! {
    |a, b, c, me|

    HighLife "B36/S23" {
        let g0 = c.ones ^ b.ones; let g1 = g0 ^ a.ones; let g2 = g1.and_not(g0); let g3 = g1 | me;
        let g4 = b.ones | c.ones; let g5 = g4 ^ c.twos; let g6 = b.twos ^ g5; let g7 = g3 ^ g6;
        let g8 = g2 ^ g7; let g9 = g8 ^ a.twos; let g10 = g6 | a.twos; let g11 = g6 ^ c.twos;
        let g12 = g11 | g5; let g13 = g10 & g12; let g14 = g7 ^ g13;
        g9 & g14
    }

    DayAndNight "B3678/S34678" {
        let g0 = b.twos ^ b.ones; let g1 = b.ones ^ c.ones; let g2 = g0.and_not(g1);
        let g3 = c.twos ^ g2; let g4 = c.twos ^ b.twos; let g5 = g4 | g2; let g6 = g3 ^ g5;
        let g7 = g6 ^ a.twos; let g8 = a.ones ^ g6; let g9 = g8 | g1; let g10 = g5 & g9;
        let g11 = g7 | g10; let g12 = a.ones ^ me; let g13 = g12 ^ g1; let g14 = g11.and_not(g13);
        let g15 = g14 ^ g10;
        g15 ^ a.twos
    }

    Seeds "B2/S" {
        let g0 = c.ones | b.ones; let g1 = g0 ^ c.twos; let g2 = g1 | b.twos; let g3 = g2 ^ a.twos;
        let g4 = g0 ^ b.twos; let g5 = g4 & g1; let g6 = g0 ^ g5; let g7 = g6 | me;
        let g8 = g3.and_not(g7); let g9 = c.ones ^ b.ones; let g10 = g9 ^ a.ones;
        g8.and_not(g10)
    }

    LifeWithoutDeath "B3/S012345678" {
        let g0 = c.ones ^ b.ones; let g1 = a.ones ^ g0; let g2 = b.ones.and_not(g0);
        let g3 = g2 ^ b.twos; let g4 = g2 | g3; let g5 = g3 ^ c.twos; let g6 = g4.and_not(g5);
        let g7 = a.twos.and_not(g6); let g8 = g7 ^ g5; let g9 = g1 & g8;
        g9 | me
    }

    Replicator "B1357/S1357" {
        let g0 = c.ones ^ b.ones; let g1 = g0 ^ me;
        g1 ^ a.ones
    }

    Fredkin "B1357/S02468" {
        let g0 = c.ones ^ b.ones;
        g0 ^ a.ones
    }

    Life34 "B34/S34" {
        let g0 = c.ones ^ b.ones; let g1 = a.ones ^ g0; let g2 = g0 ^ me; let g3 = g1.and_not(g2);
        let g4 = c.ones | b.ones; let g5 = g4 ^ c.twos; let g6 = g5 ^ b.twos; let g7 = g6 ^ g0;
        let g8 = g3.and_not(g7); let g9 = c.twos ^ g6; let g10 = g9 | g5; let g11 = g8 ^ g10;
        let g12 = g6 ^ g3; let g13 = a.twos ^ g12;
        g11.and_not(g13)
    }

    Diamoeba "B35678/S5678" {
        let g0 = c.ones ^ b.ones; let g1 = g0 ^ a.ones; let g2 = g0 & g1; let g3 = c.twos & b.twos;
        let g4 = g1.and_not(me); let g5 = g3 | g4; let g6 = c.ones | g0; let g7 = g5 ^ g6;
        let g8 = g2 ^ g7; let g9 = b.twos | c.twos; let g10 = g4 ^ g9; let g11 = g8 & g10;
        let g12 = g11.and_not(a.twos); let g13 = g5 | g11;
        g12 ^ g13
    }

    TwoByTwo "B36/S125" {
        let g0 = b.ones ^ c.ones; let g1 = b.ones.and_not(g0); let g2 = c.twos ^ b.twos;
        let g3 = g1 ^ g2; let g4 = a.ones ^ g0; let g5 = a.ones.and_not(g4); let g6 = g3 ^ g5;
        let g7 = a.twos ^ g6; let g8 = c.twos | b.twos; let g9 = g6 & g2; let g10 = g8 ^ g9;
        let g11 = me.and_not(g4); let g12 = g10 | g11; let g13 = g4 ^ g12;
        g7 & g13
    }

    Morley "B368/S245" {
        let g0 = c.twos ^ b.twos; let g1 = b.ones | c.ones; let g2 = g0 ^ g1;
        let g3 = c.ones ^ b.ones; let g4 = g3.and_not(a.ones); let g5 = g2 ^ g4;
        let g6 = g5 ^ a.twos; let g7 = c.twos.and_not(g0); let g8 = a.twos & g7; let g9 = me ^ g8;
        let g10 = g6 | g9; let g11 = g0 ^ a.twos; let g12 = g11 | g5; let g13 = g3 ^ g7;
        let g14 = a.ones ^ g13; let g15 = g12 ^ g14;
        g10.and_not(g15)
    }

    Anneal "B4678/S35678" {
        let g0 = b.twos ^ c.twos; let g1 = a.twos ^ c.twos; let g2 = g0 | g1;
        let g3 = b.twos ^ b.ones; let g4 = a.ones ^ c.ones; let g5 = g3 ^ g1;
        let g6 = b.ones ^ c.ones; let g7 = g5.and_not(g6); let g8 = g4 | g7; let g9 = g3 ^ g8;
        let g10 = g2.and_not(g9);
        g10 ^ b.twos
    }

    Maze "B3/S12345" {
        let g0 = c.ones ^ b.ones; let g1 = c.ones.and_not(g0); let g2 = g1 ^ c.twos;
        let g3 = g2 ^ b.twos; let g4 = a.twos ^ g3; let g5 = a.ones ^ g0; let g6 = g4 & g5;
        let g7 = me | g6; let g8 = c.twos ^ b.twos; let g9 = g2 | g8; let g10 = a.twos & g4;
        let g11 = g9 ^ g10; let g12 = g0 ^ g4; let g13 = g12.and_not(g5); let g14 = g11 | g13;
        g7 & g14
    }

    Mazectric "B3/S1234" {
        let g0 = b.ones ^ c.ones; let g1 = a.ones ^ g0; let g2 = b.twos ^ c.twos;
        let g3 = b.ones.and_not(g0); let g4 = g2 ^ g3; let g5 = g0.and_not(g1); let g6 = g4 ^ g5;
        let g7 = a.twos ^ g6; let g8 = g1 & g7; let g9 = me | g8; let g10 = a.twos ^ g2;
        let g11 = g6 | g10; let g12 = c.twos & b.twos; let g13 = g11 ^ g12;
        g9 & g13
    }

    Coral "B3/S45678" {
        let g0 = b.ones ^ c.ones; let g1 = a.ones ^ g0; let g2 = c.twos ^ b.twos;
        let g3 = b.ones.and_not(g0); let g4 = g3 ^ g2; let g5 = c.twos ^ g4; let g6 = g2 | g5;
        let g7 = me.and_not(g6); let g8 = g4 ^ a.twos; let g9 = g7 | g8; let g10 = g4 ^ g6;
        let g11 = g9.and_not(g10); let g12 = g9 | a.ones; let g13 = g11 ^ g12; let g14 = g1 | g13;
        let g15 = g11 ^ me;
        g14 & g15
    }

    Amoeba "B357/S1358" {
        let g0 = a.twos ^ b.twos; let g1 = b.ones ^ c.ones; let g2 = c.ones.and_not(g1);
        let g3 = g2 ^ c.twos; let g4 = g3.and_not(g1); let g5 = b.twos ^ c.twos; let g6 = g4 | g5;
        let g7 = g0 | g6; let g8 = g7.and_not(g1); let g9 = g8 ^ a.ones; let g10 = g9 ^ g3;
        let g11 = g7 | g10; let g12 = g9 ^ me;
        g11.and_not(g12)
    }

    DryLife "B37/S23" {
        let g0 = b.ones ^ c.ones; let g1 = g0 ^ a.ones; let g2 = c.twos ^ b.twos;
        let g3 = b.ones | g0; let g4 = g2 ^ g3; let g5 = g0 | g4; let g6 = c.twos & b.twos;
        let g7 = g1 ^ g6; let g8 = g5 & g7; let g9 = me.and_not(g8); let g10 = g1 ^ g9;
        let g11 = a.ones.and_not(g0); let g12 = a.twos ^ g11; let g13 = g4 ^ g12;
        g10.and_not(g13)
    }

    PedestrianLife "B38/S23" {
        let g0 = c.ones ^ b.ones; let g1 = g0 ^ a.ones; let g2 = me | g1; let g3 = c.twos ^ b.twos;
        let g4 = g0 | b.ones; let g5 = g3 ^ g4; let g6 = g5 ^ b.twos; let g7 = g3.and_not(g6);
        let g8 = g7 ^ b.twos; let g9 = g5 | a.twos; let g10 = g8 & g9; let g11 = g2 ^ g10;
        let g12 = a.ones.and_not(g0); let g13 = a.twos ^ g5; let g14 = g12 ^ g13;
        g11.and_not(g14)
    }

    EightLife "B3/S238" {
        let g0 = c.ones ^ b.ones; let g1 = g0 ^ a.ones; let g2 = g1.and_not(g0); let g3 = me | g1;
        let g4 = g0 | c.ones; let g5 = g4 ^ c.twos; let g6 = g4 ^ b.twos; let g7 = g5 | g6;
        let g8 = g7 & c.twos; let g9 = g8 ^ g6; let g10 = g9 ^ a.twos; let g11 = g3.and_not(g10);
        let g12 = g2 ^ g11; let g13 = a.twos & g2; let g14 = g7 ^ g13;
        g12 & g14
    }

    HoneyLife "B38/S238" {
        let g0 = b.ones ^ c.ones; let g1 = b.ones.and_not(g0); let g2 = c.twos & g1;
        let g3 = g2 & b.twos; let g4 = g3 | g0; let g5 = g4 ^ a.ones; let g6 = me | g5;
        let g7 = c.twos ^ g1; let g8 = b.twos & g7; let g9 = g2 | g8; let g10 = g5 | g0;
        let g11 = g9 & g10; let g12 = g6 ^ g11; let g13 = a.twos ^ g10; let g14 = b.twos ^ g7;
        let g15 = g13 ^ g14;
        g12.and_not(g15)
    }

    LongLife "B345/S5" {
        let g0 = b.ones | c.ones; let g1 = c.twos ^ g0; let g2 = b.twos ^ c.twos; let g3 = g1 | g2;
        let g4 = b.twos ^ g1; let g5 = g4 ^ a.twos; let g6 = b.ones ^ c.ones;
        let g7 = a.ones.and_not(g6); let g8 = g4 ^ g7; let g9 = g5 & g8; let g10 = g3 ^ g9;
        let g11 = a.ones ^ g6; let g12 = g5.and_not(g11); let g13 = g12 ^ me;
        g10.and_not(g13)
    }

    Gnarl "B1/S1" {
        let g0 = c.ones ^ b.ones; let g1 = g0 ^ me; let g2 = a.ones ^ g1; let g3 = c.twos ^ b.twos;
        let g4 = c.ones ^ g3; let g5 = g4.and_not(g0); let g6 = g5 ^ b.twos; let g7 = g6 | g3;
        let g8 = g1 & g5; let g9 = g7 ^ g8; let g10 = g2.and_not(g9);
        g10.and_not(a.twos)
    }

    Serviettes "B234/S" {
        let g0 = b.ones & c.ones; let g1 = g0 ^ b.twos; let g2 = g1 ^ c.twos; let g3 = a.twos ^ g2;
        let g4 = b.ones ^ c.ones; let g5 = g2 ^ g4; let g6 = g3 | g5; let g7 = g0 | c.twos;
        let g8 = g7.and_not(g2); let g9 = g6 ^ g8; let g10 = a.ones ^ g4; let g11 = g10.and_not(g3);
        let g12 = g11 | me;
        g9.and_not(g12)
    }

    Coagulations "B378/S235678" {
        let g0 = c.ones ^ b.ones; let g1 = g0 ^ a.ones; let g2 = me.and_not(g1);
        let g3 = g2 ^ a.twos; let g4 = g0 | c.ones; let g5 = c.twos ^ b.twos; let g6 = g4 ^ g5;
        let g7 = g3 & g6; let g8 = g2.and_not(g7); let g9 = g0 ^ g6; let g10 = a.twos ^ g9;
        let g11 = g10 & g1; let g12 = b.twos & g4; let g13 = g12 & g7; let g14 = g11 | g13;
        g8 | g14
    }

    Assimilation "B345/S4567" {
        let g0 = c.ones ^ b.ones; let g1 = g0 | c.ones; let g2 = g1 ^ c.twos; let g3 = g2 ^ b.twos;
        let g4 = g3 ^ me; let g5 = g4 ^ a.twos; let g6 = g3.and_not(a.twos);
        let g7 = b.twos ^ c.twos; let g8 = g2 | g7; let g9 = g6 ^ g8; let g10 = a.ones ^ g0;
        let g11 = g9.and_not(g10); let g12 = a.ones.and_not(g0); let g13 = me ^ g12;
        let g14 = g11 | g13; let g15 = g5 & g14;
        g15 ^ g9
    }

    Stains "B3678/S235678" {
        let g0 = b.ones ^ c.ones; let g1 = g0 | c.ones; let g2 = g1 ^ b.twos;
        let g3 = c.twos ^ b.twos; let g4 = g2 | g3; let g5 = g4.and_not(a.twos);
        let g6 = a.ones ^ g0; let g7 = g6.and_not(g0); let g8 = g1 ^ g3; let g9 = g7 ^ g8;
        let g10 = g6 ^ g9; let g11 = g5 | g10; let g12 = g11 ^ g4; let g13 = me | g6;
        let g14 = g9 ^ a.twos; let g15 = g13.and_not(g14);
        g12 | g15
    }

    WalledCities "B45678/S2345" {
        let g0 = c.ones ^ b.ones; let g1 = b.twos ^ c.twos; let g2 = b.ones & c.ones;
        let g3 = g2 ^ b.twos; let g4 = g1 | g3; let g5 = g1 ^ g4; let g6 = g0.and_not(g5);
        let g7 = g6 & a.ones; let g8 = me | g7; let g9 = a.ones | g0; let g10 = g8 & g9;
        let g11 = g1 ^ g2; let g12 = g10 ^ g11; let g13 = g10 ^ a.twos; let g14 = g12.and_not(g13);
        g14 ^ g4
    }

    PseudoLife "B357/S238" {
        let g0 = b.ones ^ c.ones; let g1 = me & g0; let g2 = a.ones ^ g0; let g3 = g1 | g2;
        let g4 = b.ones.and_not(g0); let g5 = b.twos ^ g4; let g6 = g5 ^ c.twos;
        let g7 = g3.and_not(g6); let g8 = a.twos.and_not(g7); let g9 = g4 ^ g6; let g10 = g5 | g9;
        let g11 = g10 ^ g6; let g12 = g8 ^ g11; let g13 = me & g12; let g14 = g3 ^ g13;
        let g15 = g10 | a.twos;
        g14 & g15
    }

    Vote "B5678/S45678" {
        let g0 = c.ones | b.ones; let g1 = g0 ^ c.twos; let g2 = g1 ^ b.twos;
        let g3 = b.twos ^ c.twos; let g4 = g1 | g3; let g5 = g2 ^ a.twos; let g6 = c.ones ^ b.ones;
        let g7 = a.ones.and_not(g6); let g8 = a.twos ^ g7; let g9 = g5 | g8; let g10 = g4 & g9;
        g2 ^ g10
    }

    Flock "B3/S12" {
        let g0 = b.ones ^ c.ones; let g1 = a.ones ^ g0; let g2 = me | g1; let g3 = c.twos ^ b.twos;
        let g4 = b.ones.and_not(g0); let g5 = g3 ^ g4; let g6 = a.ones.and_not(g1);
        let g7 = a.twos ^ g6; let g8 = g5 ^ g7; let g9 = g3 | b.twos; let g10 = g3.and_not(a.twos);
        let g11 = g9 ^ g10; let g12 = g8.and_not(g11);
        g2 & g12
    }

    LiveFreeOrDie "B2/S0" {
        let g0 = b.ones ^ c.ones; let g1 = g0 | b.ones; let g2 = g1 ^ b.twos; let g3 = c.twos ^ g2;
        let g4 = a.twos ^ g3; let g5 = a.ones.and_not(g0); let g6 = g0 ^ a.ones; let g7 = me ^ g6;
        let g8 = b.twos.and_not(g2); let g9 = g2.and_not(g3); let g10 = g8 | g9; let g11 = g7 | g10;
        let g12 = g5 | g11;
        g4.and_not(g12)
    }
}
