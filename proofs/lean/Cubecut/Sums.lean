import Cubecut.Geometry

/-! # Finite sums in an ordered ring -/
namespace Cubecut
open Std Lean.Grind

variable {R : Type} [CommRing R]

theorem sum_add (a b : Fin n → R) : sum a + sum b = sum fun j => a j + b j := by
  induction n with
  | zero => grind [sum]
  | succ n ih => simp only [sum, ← ih]; grind

theorem sum_zero : sum (fun _ : Fin n => (0 : R)) = 0 := by
  induction n <;> simp only [sum, *] <;> grind

/-- The total weight of those of the first `k` units that are on. -/
def weigh (k : Nat) (weight : Nat → R) (on : Nat → Bool) : R :=
  sum fun p : Fin k => if on p then weight p else 0

theorem weigh_succ (weight : Nat → R) :
    weigh (k + 1) weight on =
      (if on 0 then weight 0 else 0) + weigh k (fun p => weight (p + 1)) fun p => on (p + 1) := rfl

theorem weigh_not (k : Nat) (weight : Nat → R) (on : Nat → Bool) :
    weigh k weight (fun p => !on p) + weigh k weight on = weigh k weight fun _ => true := by
  simp only [weigh, sum_add]
  congr 1
  grind

theorem weigh_turn_on (weight : Nat → R) {a b : Nat → Bool} (lt : p < k) (off : a p = false)
    (turned : ∀ q, b q = (a q || q == p)) : weigh k weight b = weigh k weight a + weight p := by
  induction k generalizing p weight a b with
  | zero => omega
  | succ k ih =>
    rw [weigh_succ, weigh_succ]
    cases p with
    | zero =>
      have : (fun q => b (q + 1)) = fun q => a (q + 1) := by funext q; grind
      grind
    | succ p =>
      have := @ih p (fun q => weight (q + 1)) (fun q => a (q + 1)) (fun q => b (q + 1))
        (by omega) off (by grind)
      grind

variable [LE R] [LT R] [IsLinearOrder R] [LawfulOrderLT R] [OrderedRing R]

theorem sum_le {a b : Fin n → R} (le : ∀ j, a j ≤ b j) : sum a ≤ sum b := by
  induction n with
  | zero => grind [sum]
  | succ n ih =>
    have := ih fun j => le j.succ
    have := le 0
    simp only [sum]
    grind

theorem weigh_le {weight : Nat → R} {a b : Nat → Bool} (nonnegative : ∀ p, 0 ≤ weight p)
    (subset : ∀ p < k, a p → b p) : weigh k weight a ≤ weigh k weight b :=
  sum_le fun p => by
    have := nonnegative p
    have := subset p p.isLt
    grind

end Cubecut
