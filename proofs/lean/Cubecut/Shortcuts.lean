import Cubecut.Clauses
import Cubecut.Networks

/-!
# The formulas for the width with shortcuts, by rising edges

Mirror inputs until no shortcut has a negative weight, and negate units until none has a negative
vote. Where the output then falls along a rising edge, some unit turns off. The order of clauses is
that of the certificates' `rising` evidence.
-/
namespace Cubecut
open Std Lean.Grind
open List (range)

def mirrored (f : BooleanFunction n) (low : Corner n) : BooleanFunction n :=
  fun x => f fun j => x j ^^ low j

def complement (f : BooleanFunction n) : BooleanFunction n := fun x => (f x).map not

/-- The edge from `x` to `y` rises, and the target falls along it. -/
def falling (f : BooleanFunction n) (x y : Nat) : Bool :=
  x < y && f (corner n x) == some true && f (corner n y) == some false &&
    (neighbours n x).contains y

def keepsFalling (f : BooleanFunction n) (g : Symmetry) : Bool :=
  (range (2 ^ n)).all fun x => (neighbours n x).all fun y =>
    !falling f x y || falling f (g.image n x) (g.image n y)

def eachRisingEdge (n : Nat) (part : Nat → Nat → Formula Variable) : Formula Variable :=
  each (range (2 ^ n)) fun x => each (neighbours n x) fun y => if x < y then part x y else []

def risingFormula (f : BooleanFunction n) (k : Nat) : Formula Variable :=
  (each (range k) fun p =>
    declareUnit (.hidden p) n ++ eachRisingEdge n fun x y => oneWay (.hidden p) y x) ++
  (eachRisingEdge n fun x y => if falling f x y then someUnitTurnsOff k x y else []) ++
  (each (range (k - 1)) fun p => leastUnder n (.exchange p) (p + 1)) ++
  each ((Symmetry.all n).filter (keepsFalling f)) fun g => leastUnder n (.turn g false) (min 2 k)

/-- What is left of `k` hidden units once all shortcuts point upwards. -/
structure Rising (f : BooleanFunction n) (k : Nat) (s : Patterns) : Prop where
  asummable : ∀ p, Asummable (s p)
  turnsOff : ∀ x < 2 ^ n, ∀ y, falling f x y → ∃ p < k, s p x ∧ s p y = false

variable {n : Nat} {f : BooleanFunction n}

namespace Rising

theorem exchange (h : Rising f k s) (lt : p + 1 < k) :
    Rising f k ((Move.exchange p).apply n s) where
  asummable := Move.asummable _ h.asummable
  turnsOff x hx y edge := by
    obtain ⟨q, _, _⟩ := h.turnsOff x hx y edge
    refine ⟨(Move.exchange p).plane q, ?_⟩
    simp only [Move.apply, Move.plane, Move.corner, Move.negates]
    grind

theorem turn (h : Rising f k s) (keeps : keepsFalling f g) :
    Rising f k ((Move.turn g false).apply n s) where
  asummable := Move.asummable _ h.asummable
  turnsOff x hx y edge := by
    simp only [keepsFalling, List.all_eq_true, List.mem_range] at keeps
    have kept := keeps x hx y (by grind [falling])
    simpa [Move.apply, Move.plane, Move.corner, Move.negates] using
      h.turnsOff (g.image n x) g.image_lt (g.image n y) (by simpa [edge] using kept)

theorem satisfiable (h : Rising f k s) : (risingFormula f k).Satisfiable := by
  obtain ⟨s, h, least⟩ := exists_least n k h
  refine ⟨meaning n s fun _ => false, ?_⟩
  simp only [risingFormula, eachRisingEdge, holds_append, holds_each, holds_ite, holds_nil,
    holds_declareUnit, List.mem_range, List.mem_filter, implies_true, and_true, true_and, and_assoc]
  refine ⟨fun p _ _ _ _ _ _ => holds_oneWay (h.asummable p), ?edges, ?order, ?symmetries⟩
  case edges =>
    intro x hx y _ _ edge
    have := h.turnsOff x hx y edge
    simp [someUnitTurnsOff]
    grind
  case order => exact fun p lt => holds_leastUnder (least _ (h.exchange (by omega))) (by omega)
  case symmetries => exact fun g ⟨_, keeps⟩ => holds_leastUnder (least _ (h.turn keeps)) (by omega)

end Rising

/-- The same before mirroring: the shortcuts are least at the corner `low`. -/
structure RisingFrom (f : BooleanFunction n) (k : Nat) (low : Corner n) (s : Patterns) : Prop where
  asummable : ∀ p, Asummable (s p)
  turnsOff : ∀ x y j, corner n y = (corner n x).flip j → corner n x j = low j →
    f (corner n x) = some true → f (corner n y) = some false → ∃ p < k, s p x ∧ s p y = false

/-- Negating the output and the units turns the shortcuts around. -/
theorem RisingFrom.complement (h : RisingFrom f k low s) :
    RisingFrom (complement f) k (fun j => !low j) fun p x => s p x ^^ true where
  asummable p := (h.asummable p).negate true
  turnsOff x y j edge start one zero := by
    have back : corner n x = (corner n y).flip j := by
      funext i
      by_cases i = j <;> simp [*, Corner.flip]
    have := h.turnsOff y x j back (by simp [edge, Corner.flip, start])
      (by simpa [Cubecut.complement] using zero) (by simpa [Cubecut.complement] using one)
    grind

theorem Asummable.mirror (h : Asummable on) (c : Nat) : Asummable fun x => on (x ^^^ c) := by
  refine fun x y u v same => h _ _ _ _ <| difference_eq_iff.2 fun j => ?_
  have := difference_eq_iff.1 same j
  revert this
  simp only [step, Nat.testBit_xor]
  cases x.testBit j <;> cases y.testBit j <;> cases u.testBit j <;> cases v.testBit j <;>
    cases c.testBit j <;> decide

theorem off_of_lt_flip {x j : Nat} (lt : x < x ^^^ 2 ^ j) : x.testBit j = false := by
  refine Bool.eq_false_iff.2 fun on => Nat.not_le_of_lt lt (Nat.le_of_testBit fun i => ?_)
  simp only [Nat.testBit_xor, Nat.testBit_two_pow]
  grind

theorem RisingFrom.satisfiable (h : RisingFrom f k low s) :
    (risingFormula (mirrored f low) k).Satisfiable := by
  obtain ⟨c, rfl⟩ := forall_corners (P := fun low => ∃ c, corner n c = low) |>.1
    (fun c _ => ⟨c, rfl⟩) low
  have moved x : corner n (x ^^^ c) = fun j => corner n x j ^^ corner n c j := by
    funext j
    simp [corner]
  refine Rising.satisfiable (s := fun p x => s p (x ^^^ c))
    ⟨fun p => (h.asummable p).mirror c, fun x _ y edge => ?_⟩
  simp only [falling, mirrored, ← moved, Bool.and_eq_true, decide_eq_true_eq, beq_iff_eq,
    List.contains_iff_mem, neighbours, List.mem_map, List.mem_range] at edge
  obtain ⟨⟨⟨lt, one⟩, zero⟩, j, small, rfl⟩ := edge
  refine h.turnsOff _ _ ⟨j, small⟩ ?_ (by simp [corner, off_of_lt_flip lt]) one zero
  funext i
  simp only [corner, Corner.flip, Nat.testBit_xor, Nat.testBit_two_pow]
  grind

variable {R : Type} [CommRing R] [LE R] [LT R] [DecidableLT R] [IsLinearOrder R] [LawfulOrderLT R]
  [OrderedRing R]

theorem Network.risingFrom {net : Network R n} (computes : net.ComputesWith direct f)
    (few : net.hidden.length ≤ k) : ∃ s, RisingFrom f k (fun j => direct j < 0) s := by
  let given := net.hidden.map fun unit => (unit.1.pattern, unit.2)
  have output x bias : { net with bias }.output (corner n x) = decide (0 < level given x + bias) := by
    simp [given, output, level, Plane.pattern, Function.comp_def]
  have good := net.padded_upright (List.Perm.refl (given.map upright))
  refine ⟨fun p => (padded (given.map upright) p).1, fun p => (good p).1, ?_⟩
  refine fun x y j edge start one zero => Classical.byContradiction fun none => ?_
  have votes := weigh_le (k := k) (a := fun p => (padded (given.map upright) p).1 x)
    (b := fun p => (padded (given.map upright) p).1 y) (fun p => (good p).2) (by grind)
  have few : (given.map upright).length ≤ k := by simpa [given]
  rw [weigh_padded few, weigh_padded few] at votes
  have shortcuts : sum (fun i => direct i * if corner n x i then 1 else -1) ≤
      sum fun i => direct i * if corner n y i then 1 else -1 :=
    sum_le fun i => by
      by_cases same : i = j
      · by_cases direct j < 0 <;> simp [*, Corner.flip] <;> grind
      · simp only [edge, Corner.flip, same, if_false]
        grind
  have := level_upright (x := x) (y := y) given
  have := output x _ ▸ computes _ _ one
  have := output y _ ▸ computes _ _ zero
  grind [Plane.value]

/-- Every way to mirror the function is one of the `mirrors`, perhaps with all turned around. -/
abbrev CoverAll (f : BooleanFunction n) (mirrors : List Nat) : Prop :=
  ∀ low, ∃ m ∈ mirrors, (∀ x, mirrored f low x = mirrored f (corner n m) x) ∨
    ∀ x, mirrored (complement f) (fun j => !low j) x = mirrored f (corner n m) x

omit [LE R] [IsLinearOrder R] [LawfulOrderLT R] [OrderedRing R] in
theorem widthWithShortcutsAtLeast_zero : WidthWithShortcutsAtLeast R f 0 :=
  fun _ _ _ => Nat.zero_le _

theorem widthWithShortcutsAtLeast_of_refutations (cases : List (Nat × String))
    (h : CoverAll f (cases.map (·.1)) ∧
      ∀ case ∈ cases, (risingFormula (mirrored f (corner n case.1)) k).refutedBy case.2) :
    WidthWithShortcutsAtLeast R f (k + 1) := by
  refine fun net direct computes => Nat.lt_of_not_le fun few => ?_
  obtain ⟨s, rising⟩ := net.risingFrom computes few
  obtain ⟨_, listed, same⟩ := h.1 fun j => direct j < 0
  obtain ⟨case, mem, rfl⟩ := List.mem_map.1 listed
  refine Formula.not_satisfiable (h.2 case mem) ?_
  obtain same | same := same
  · exact funext same ▸ rising.satisfiable
  · exact funext same ▸ rising.complement.satisfiable

end Cubecut
