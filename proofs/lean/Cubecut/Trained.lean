import Cubecut.Geometry

/-!
# What the theorems about a trained network say

This is the one file to check by eye for them, with `Corner`, `BooleanFunction` and `ofTable` of
`Geometry.lean`. All numbers are exact fractions.
-/
set_option autoImplicit false
namespace Cubecut
variable {n : Nat}

def dot : List Rat → List Rat → Rat
  | a :: as, b :: bs => a * b + dot as bs
  | _, _ => 0

inductive Activation | relu | step | linear

def Activation.apply : Activation → Rat → Rat
  | relu, z => if 0 < z then z else 0
  | step, z => if 0 < z then 1 else 0
  | linear, z => z

/-- Each unit has its weights on the layer before it, and its bias. -/
structure Layer where
  activation : Activation
  units : List (List Rat × Rat)

/-- Lean reads long lists of integers far faster from text. -/
def integers (text : String) : List Int := (text.splitOn " ").map String.toInt!

/-- Each row has the weights of a unit and then its bias, all over the `denominator`. -/
def over (denominator : Nat) (rows : String) : List (List Rat × Rat) :=
  (rows.splitOn "\n").map fun row =>
    let numbers := (integers row).map (mkRat · denominator)
    (numbers.dropLast, numbers.getLastD 0)

def Layer.apply (values : List Rat) (layer : Layer) : List Rat :=
  layer.units.map fun unit => layer.activation.apply (dot unit.1 values + unit.2)

inductive Readout
  /-- Each output answers 1 where it is above the threshold, and 0 elsewhere. -/
  | above (threshold : Rat)
  /-- The answer is the largest output, and of equal ones the first. -/
  | largest

/-- The outputs `y` meet this target for output `k`. A class has target 1 where it is the answer. -/
def Readout.Meets (y : List Rat) (k : Nat) (outputs : Nat) : Readout → Bool → Prop
  | above threshold, true => threshold < y.getD k 0
  | above threshold, false => y.getD k 0 ≤ threshold
  | largest, true =>
    ∀ j < outputs, if j < k then y.getD j 0 < y.getD k 0 else y.getD j 0 ≤ y.getD k 0
  | largest, false => True

/-- It takes 1 for an input that is true, and `off` for one that is false. -/
structure Model (n : Nat) where
  off : Rat
  layers : List Layer
  readout : Readout

def Model.outputs (model : Model n) (x : Corner n) : List Rat :=
  model.layers.foldl Layer.apply (List.ofFn fun j => if x j then 1 else model.off)

/-- Each output has a target, which is a function of the inputs in `support`. -/
structure Targets (n : Nat) where
  support : List (Fin n)
  functions : List (BooleanFunction support.length)

def Model.RightAt (model : Model n) (targets : Targets n) (x : Corner n)
    (k : Fin targets.functions.length) : Prop :=
  ∀ target, targets.functions[k] (fun j => x targets.support[j]) = some target →
    model.readout.Meets (model.outputs x) k targets.functions.length target

/-- Every output is right at every corner of the cube. -/
def Model.Right (model : Model n) (targets : Targets n) : Prop :=
  ∀ x k, model.RightAt targets x k

end Cubecut
